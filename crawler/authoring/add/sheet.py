"""Reads the employers to add: one address, or a spreadsheet's CSV file."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from ada_url import URL

from crawler.authoring.suggest.naming import literal_url
from crawler.config.errors import BrokenFile, Problem, UsageError
from crawler.config.textfile import read_text
from crawler.extraction.finding.words import plain

MAX_ROWS = 50_000
_TITLE_ROWS = 20
_HEADINGS = {
    "url": ("url", "careersurl", "careerspage", "link", "website", "网址", "網址"),
    "company": ("company", "companyname", "employer", "公司", "公司名称", "公司名稱"),
    "name": ("name", "sitename"),
}
_SCHEME = re.compile(r"[a-z][a-z+-]*:(?!\d)", re.I)
_BARE_ADDRESS = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+|localhost)(?::\d+)?(?:[/?#]\S*)?")
_FILE_NAME = re.compile(r"\.(?:csv|tsv|txt|xlsx?|ods)$", re.I)


@dataclass(frozen=True)
class Row:
    url: str
    """As it was given."""
    company: str = ""
    name: str = ""

    @property
    def has_scheme(self) -> bool:
        return bool(_SCHEME.match(self.url))

    def address(self) -> str:
        if not self.url:
            raise UsageError("the row has no url")
        try:
            parsed = URL(self.url if self.has_scheme else f"https://{self.url}")
        except ValueError:
            parsed = None
        is_address = self.has_scheme or _BARE_ADDRESS.fullmatch(self.url)
        if parsed is None or parsed.protocol not in ("http:", "https:") or not is_address:
            raise UsageError("this is not an http:// or https:// address")
        if parsed.username or parsed.password:
            raise UsageError("the address holds a login. Write this site's file yourself, with the login in a variable")
        return literal_url(parsed.href.partition("#")[0])


def read_rows(source: str) -> list[Row]:
    source = source.strip()
    is_bare = _BARE_ADDRESS.fullmatch(source) and not _FILE_NAME.search(source) and not Path(source).is_file()
    if not is_bare and not re.match(r"\w+://", source):
        return _read_sheet(Path(source))
    try:
        Row(source).address()
    except UsageError as error:
        raise UsageError(f"Cannot add that: {error}.") from None
    return [Row(source)]


def _read_sheet(file: Path) -> list[Row]:
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UsageError(f"{file} is a workbook. Save its sheet as CSV, and give that.")
    text = read_text(file)
    tables = [_table(file, text, delimiter) for delimiter in ",;\t"]
    headed = [(columns, table[place + 1 :]) for table in tables for place, columns in _headings(table)]
    if headed:
        columns, lines = max(headed, key=lambda found: len(found[0]))
    else:
        columns, lines = {"url": 0}, [line for line in tables[0] if any(line)]
        if not lines or not all(Row(line[0]).has_scheme or _BARE_ADDRESS.fullmatch(line[0]) for line in lines):
            message = 'no column is headed "url". The first row should read: url,company,name'
            raise BrokenFile([Problem(file, 1, message)])
        if any(any(line[1:]) for line in lines):
            raise BrokenFile([Problem(file, 1, "the columns have no headings. Add a first row, such as: url,company")])
    cells = ({name: line[place] for name, place in columns.items() if place < len(line)} for line in lines)
    rows = [Row(**{"url": ""} | its) for its in cells if any(its.values())]
    if len(rows) > MAX_ROWS:
        raise BrokenFile([Problem(file, 1, f"it has more than the limit of {MAX_ROWS:,} rows. Split it up.")])
    return rows


def _table(file: Path, text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = list(reader)
    except csv.Error as error:
        raise BrokenFile([Problem(file, reader.line_num, f"this is not CSV: {error}. Close its quote.")]) from None
    # The reader lets an open quote take all the rest of the file.
    if lines and lines[-1] and "\n" in lines[-1][-1].strip() and text.count('"') % 2:
        line = text.count("\n", 0, text.rfind('"')) + 1
        raise BrokenFile([Problem(file, line, "a cell runs on to the end of the file. Close its quote.")])
    return [[_tidy(cell) for cell in line] for line in lines]


def _tidy(cell: str) -> str:
    return "".join(filter(str.isprintable, " ".join(cell.split())))


def _headings(table: list[list[str]]) -> list[tuple[int, dict[str, int]]]:
    """The first row that names a `url` column, if any, with the place of each column."""
    for number, line in enumerate(table[:_TITLE_ROWS]):
        cells = [plain(cell) for cell in line]
        places = {name: [cells.index(one) for one in its if one in cells] for name, its in _HEADINGS.items()}
        if places["url"]:
            return [(number, {name: its[0] for name, its in places.items() if its})]
    return []
