import pytest

from crawler.authoring.add.sheet import Row, read_rows
from crawler.config.errors import UsageError

ROWS = [Row("https://a.example/jobs", "港灣造船, 香港", "harbour"), Row("b.example")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('url,company,name\nhttps://a.example/jobs,"港灣造船, 香港",harbour\nb.example\n', "utf-8"),
        (
            "sep=;\r\nName; URL ;Company\r\nharbour;https://a.example/jobs;港灣造船, 香港\r\n;b.example;\r\n;;",
            "utf-8-sig",
        ),
        (
            "Firms\n\nN\tUrl\tCOMPANY\tname\nx\thttps://a.example/jobs\t港灣造船, 香港\tharbour\n\tb.example",
            "utf-16",
        ),
        ('網址,公司名稱,name\nhttps://a.example/jobs,"港灣造船, 香港",harbour\nb.example,,\n', "gb18030"),
    ],
)
def test_a_sheet_reads_however_it_was_saved(tmp_path, text, encoding):
    (file := tmp_path / "employers.csv").write_bytes(text.encode(encoding))
    assert read_rows(str(file)) == ROWS


def test_addresses_alone_need_no_heading(tmp_path):
    (file := tmp_path / "employers.txt").write_text("https://a.example/jobs\nb.example\n")
    assert [row.address() for row in read_rows(str(file))] == ["https://a.example/jobs", "https://b.example/"]


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("a.csv", "company\nAcme\n", 'no column is headed "url"'),
        ("a.csv", "", 'no column is headed "url"'),
        ("a.csv", 'url,company\nhttps://a.example,"Acme\nhttps://b.example,Bolt\n', "Close its quote"),
        ("a.xlsx", "PK", "Save its sheet as CSV"),
    ],
)
def test_a_file_that_is_no_such_sheet_is_refused(tmp_path, name, text, why):
    (file := tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=why):
        read_rows(str(file))


@pytest.mark.parametrize("url", ["", "n/a", "mailto:a@b.example", "ftp://a.example/", "https://me:pw@a.example/"])
def test_a_cell_that_is_no_address_is_refused(url):
    with pytest.raises(UsageError):
        Row(url).address()
