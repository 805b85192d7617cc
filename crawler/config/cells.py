"""Text for a CSV file that someone will open in a spreadsheet."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text
