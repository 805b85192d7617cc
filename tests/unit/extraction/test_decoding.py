import codecs

import pytest

from crawler.extraction.decoding import decode
from tests.support.extraction import page

SIMPLIFIED = "我们正在招聘软件工程师，工作地点在北京市朝阳区，负责系统的设计与开发。"
TRADITIONAL = "我們正在招聘軟件工程師，工作地點在香港中環，負責系統的設計與開發。"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "head"),
    [
        ("朱镕基 𠀀", "gb18030", "gb2312", ""),
        ("深水埗 𨋢", "big5hkscs", "big5", ""),
        ("“café” €5", "cp1252", "iso-8859-1", ""),
        (SIMPLIFIED, "gbk", "gbk", "<meta charset=big5>"),
        (SIMPLIFIED, "gbk", None, '<META HTTP-EQUIV="content-type" CONTENT="text/html; charset=GB2312">'),
        (SIMPLIFIED, "gbk", "nonsense", "<!-- <meta charset=big5> --><meta charset='gbk'>"),
        ("招聘", "gbk", None, f"<style>{' ' * 3000}</style><meta charset=gbk>"),
        ("招聘", "gbk", None, '<?xml version="1.0" encoding="GBK"?>'),
        (SIMPLIFIED, "utf-8", None, "<meta charset=gbk>"),
        (SIMPLIFIED, "utf-8", None, "<meta charset=utf-16>"),
        (SIMPLIFIED, "utf-8", "hex", ""),
        (SIMPLIFIED, "gbk", "utf-8", ""),
        ("模式", "gbk", "gbk", ""),  # these bytes are valid UTF-8 too
        (SIMPLIFIED, "gbk", None, ""),
        (TRADITIONAL, "big5", None, ""),
        (TRADITIONAL, "utf-16-le", None, ""),
        ("Accountant", "utf-16-be", None, ""),
        ("Café in Zürich", "utf-8", "iso-8859-1", ""),
        ("招聘", "gbk", "utf-8", "<meta charset=gbk>"),
        (SIMPLIFIED, "utf-8", "hz-gb-2312", ""),
        pytest.param(TRADITIONAL, "big5", None, f"<script>{'let next = page + 1;' * 20_000}</script>", id="late text"),
        ("東京都の会社でソフトウェアエンジニアを募集しています。", "cp932", None, ""),
    ],
)
def test_a_page_decodes_to_what_its_author_wrote(text, encoding, header, head):
    html = f"{head}<p>{text}</p>"
    assert decode(page(html.encode(encoding), content_type=header and f"text/html; charset={header}")) == html


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_outranks_everything(encoding):
    assert decode(page("招聘".encode(encoding), content_type="text/html; charset=big5"), "gbk") == "招聘"


def test_the_sites_encoding_outranks_the_header():
    assert decode(page("招聘".encode("big5"), content_type="text/html; charset=gbk"), "big5") == "招聘"


def test_a_meta_tag_inside_json_is_no_label():
    text = '{"description": "<meta charset=gbk>Café"}'
    assert decode(page(text.encode(), content_type="application/json")) == text


def test_one_damaged_byte_does_not_change_the_encoding():
    assert decode(page(SIMPLIFIED.encode() + b"\xe4")) == SIMPLIFIED + "\ufffd"
    assert decode(page(b"\xe4 " + SIMPLIFIED.encode())) == "\ufffd " + SIMPLIFIED
    assert decode(page(codecs.BOM_UTF8 + b"a\xffb")) == "a\ufffdb"


@pytest.mark.parametrize(("body", "label"), [(b"\x80 5", "gbk"), (b"\xa3\xe1 5", "big5")])
def test_the_euro_sign_of_chinese_windows_is_read(body, label):
    assert decode(page(body, content_type=f"text/html; charset={label}")) == "€ 5"
