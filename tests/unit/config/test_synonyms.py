import pytest

from crawler.config.synonyms import check_synonyms, load_synonyms

TEXT = "# Our words\r\n\r\nC#; csharp  # a remark\r\n程序员，软件工程师,,\r\nsparky => electrician\r\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_reads_as_people_save_it(tmp_path, encoding):
    (tmp_path / "Synonyms.TXT").write_bytes(TEXT.encode(encoding))
    sharp, coder = ("C#", "csharp"), ("程序员", "软件工程师")
    assert load_synonyms(tmp_path) == ((sharp, sharp), (coder, coder), (("sparky",), ("electrician",)))


def test_each_bad_line_is_named(tmp_path):
    (tmp_path / "synonyms.txt").write_text(f"chef cook\na, b\na =>\na => b => c\na, {'b' * 101}")
    assert [problem.line for problem in check_synonyms(tmp_path)] == [1, 3, 4, 5]
