"""The text of a PDF."""

import io
import logging
import re
from itertools import accumulate, count

from crawler.extraction.limits import MAX_PDF_CONTENT, MAX_PDF_PAGES, MAX_PDF_STEPS, Unreadable
from crawler.extraction.text import paragraphs

_SIZE = r"\d[\d.,]* ?[kmg]i?b"
_FILE_NOTE = re.compile(
    rf"\s*(?:[(\[（【]\s*(?:(?:pdf|{_SIZE})(?: ?(?:file|document|format|格式|文件|[档檔]案?))?"
    rf"[\s,，;:|/–-]*)+[^()\[\]]{{0,30}}[)\]）】]"
    rf"|[-–|,] pdf(?:,? {_SIZE})?|\.pdf|\bpdf,? {_SIZE})\s*$",
    re.I,
)


class _TooLong(BaseException):
    """Not an Exception, since pypdf passes over those in a page's parts."""


def is_pdf(body: bytes) -> bool:
    return body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def without_file_note(title: str) -> str:
    """As in "Welder (PDF, 120KB)"."""
    return _FILE_NOTE.sub("", _FILE_NOTE.sub("", title[:300]))


def pdf_text(body: bytes) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    steps = count()

    def step(*_: object) -> None:
        if next(steps) > MAX_PDF_STEPS:
            raise _TooLong

    try:
        with pypdf.apply_configuration(zlib_maximum_output_length=4 * MAX_PDF_CONTENT):
            pages = pypdf.PdfReader(io.BytesIO(body)).pages
            if len(pages) > MAX_PDF_PAGES:
                raise Unreadable(f"the PDF has {len(pages):,} pages, and the limit is {MAX_PDF_PAGES}")
            sizes = (len(content.get_data()) for page in pages if (content := page.get_contents()) is not None)
            if any(size > MAX_PDF_CONTENT for size in accumulate(sizes)):
                raise _TooLong
            text = paragraphs("\n".join(page.extract_text(visitor_operand_before=step) for page in pages))
    except _TooLong:
        raise Unreadable("the PDF's pages hold more text and drawing than the limit allows") from None
    except pypdf.errors.FileNotDecryptedError as error:
        raise Unreadable("the PDF needs a password") from error
    except pypdf.errors.PyPdfError as error:
        raise Unreadable(f"the PDF cannot be read: {error}") from error
    if not text:
        raise Unreadable("the PDF holds no text; scans are not read")
    return text
