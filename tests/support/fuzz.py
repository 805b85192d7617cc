"""Good files, damaged at random. FUZZ_EXAMPLES=20000 makes a long run of the tests that use them."""

import os

from hypothesis import settings
from hypothesis import strategies as st

fuzzing = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES") or 100), derandomize=True, deadline=None, database=None
)
_MARKS = [
    *(b"<", b">", b"</", b"<![CDATA[", b"]]>", b"<!--", b"<job>", b"</job>", b"<h1>", b"<form>", b"<a href=//[>"),
    *(b"{", b"}", b"[", b"]", b'"', b"'", b"\\", b"\\ud800", b"null", b"1e999", b"-1", b"9" * 5000, b"${HOME}", b"{0}"),
    *(b",", b";", b":", b"\t", b"\r", b"\n", b"\0", b"\xff\xfe", b"\xef\xbb\xbf", b"&#0;", b"&#xd800;", "会".encode()),
]


@st.composite
def damaged(draw, *samples):
    """One of the samples, with stretches that are cut out, doubled or replaced."""
    sample = draw(st.sampled_from(samples))
    body, chance = bytearray(sample.encode() if isinstance(sample, str) else sample), draw(st.randoms())
    for _ in range(chance.randint(1, 6)):
        start = chance.randint(0, len(body))
        end = start + chance.choice([0, 0, 1, 3, 20, 300, len(body)])
        body[start:end] = chance.choice([b"", body[start:end] * 2, chance.randbytes(2), *chance.sample(_MARKS, 4)])
    return bytes(body)


def is_clean(*texts):
    """No control character, and no exception that was only caught as a last resort."""
    return not any(sign in text for text in texts for sign in ("\0", "\x1b", "\ud800", "could not be read"))
