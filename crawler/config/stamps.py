"""Tells whether a site's definition can have changed, without parsing it and mostly without reading it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

_OWN_CODE = Path(__file__).parent
_NOT_SHARED = ("urls", "__pycache__")
_SHARED = (".yaml", ".yml", ".xml", ".py", "urlfilter.txt")
_SECRET = "?"


class Stamp(NamedTuple):
    times: str
    """Of the site's file, and of all that it may draw on."""
    content: str
    """Of the same files. It decides when the times differ, as on a machine with its own copy of them."""
    variables: str
    """The ${NAME}s that it uses, each with a digest of its value; a secret has only a mark."""


class UsedVariables(Mapping[str, str]):
    """Notes which names are looked up."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self.names: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.names.add(name)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class Stamper:
    def __init__(self, folders: Iterable[Path], site_files: set[str], variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._shared = sorted(path for top in (*folders, _OWN_CODE) for path in _walk(top) if path not in site_files)
        self._shared_times = _digest(map(_times, self._shared))

    @cached_property
    def _shared_content(self) -> str:
        return _digest(map(_content, self._shared))

    def times(self, file: str) -> str:
        return xxh3_64_hexdigest(f"{self._shared_times} {_times(file)}".encode())

    def content(self, file: str) -> str:
        """With its region's folder, since a copy of a shared site's file defines another site."""
        return _digest((self._shared_content, Path(file).parents[1].name, _content(file)))

    def variables(self, names: Iterable[str], secrets: Iterable[str]) -> str:
        hidden = set(secrets)
        return " ".join(f"{name}={self._value(name, secret=name in hidden)}" for name in sorted(names))

    def _value(self, name: str, *, secret: bool) -> str:
        value = self._variables.get(name)
        return "" if value is None else _SECRET if secret and value else _digest([value])

    def renewed(self, file: str, known: Stamp) -> Stamp | None:
        """The stamp as of now, or None if the definition may have changed."""
        for used in known.variables.split():
            name, _, value = used.partition("=")
            if self._value(name, secret=value == _SECRET) != value:
                return None
        if (times := self.times(file)) == known.times:
            return known
        return known._replace(times=times) if self.content(file) == known.content else None


def _walk(top: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(top, followlinks=True):
        is_deep = len(Path(folder).relative_to(top).parts) > 3  # a link may lead in a circle
        folders[:] = [name for name in folders if name not in _NOT_SHARED and not name.startswith(".") and not is_deep]
        yield from (f"{folder}{os.sep}{name}" for name in names if name.lower().endswith(_SHARED))


def _times(path: str) -> str:
    """With the time of the last change to the inode, which `cp -p` and `touch` cannot set."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _content(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path):
            return os.path.basename(path) + xxh3_64_hexdigest(Path(path).read_bytes())
    return ""


def _digest(parts: Iterable[str]) -> str:
    return xxh3_64_hexdigest("\n".join(parts).encode(errors="replace"))
