"""Small PDFs, as an employer would link to."""

import io

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf_of(*lines, pages=1, password=None, drawing=b""):
    writer = PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for _ in range(pages):
        page = writer.add_blank_page(595, 842)
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        content = DecodedStreamObject()
        shown = b"".join(b"<%s> Tj T* " % line.encode().hex().encode() for line in lines)
        content.set_data(b"BT /F1 11 Tf 14 TL 50 800 Td " + shown + b"ET " + drawing)
        page.replace_contents(content.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()
