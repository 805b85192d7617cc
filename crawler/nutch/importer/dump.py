"""Streams the text of `nutch readdb -dump`."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta, tzinfo
from itertools import islice
from pathlib import Path

from crawler.config.errors import BrokenFile, Problem, UsageError
from crawler.config.textfile import read_lines
from crawler.nutch.importer.javadate import Dates
from crawler.storage.crawldb import AT_ONCE, Datum, Status

_START = re.compile(r"(\S+(?: \S+)*?)\s+Version: -?\d+\s*")
_LABELS = ("Status", "Fetch time", "Modified time", "Retries since fetch", "Retry interval", "Score", "Signature")
_NUTCH_KEYS = (
    *("_pst_", "_repr_", "_ngt_", "_rs_", "_ftk_", "_fst_", "_csh_", "_depth_", "_maxdepth_", "_orphan_"),
    *("Content-Type", "nutch.protocol.code", "nutch.fetchInterval.fixed", "fixedInterval"),
)
_AFTER_A_NUMBER = re.compile(r"(?:^|lastModified=\d+|_ngt_: \d+)([A-Za-z_][\w.-]{0,60}): ")
_SAMPLE = 5000
_MAX_PROBLEMS = 20
_MAX_KEYS = 200
_MAX_METADATA_LINES = 1000
_MAX_SECONDS = 2**31


@dataclass
class _Record:
    url: str
    file: Path
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    metadata_lines: list[str] = field(default_factory=list)


class Dump:
    """A damaged record is skipped, counted in `skipped` and listed in `problems`."""

    def __init__(self, path: Path, metadata_keys: Iterable[str] = ()) -> None:
        """Raises a UsageError at once for what is no such dump."""
        self.files = sorted(path.glob("part-*")) if path.is_dir() else [path]
        if not self.files:
            raise UsageError(f"{path} holds no part-* files. Make them with: nutch readdb CRAWLDB -dump FOLDER")
        self.problems: list[Problem] = []
        self.skipped = 0
        self._sample = list(islice(self._records(), _SAMPLE))
        if not self._sample:
            raise UsageError(f"{path} holds no entries. Check that `nutch readdb CRAWLDB -dump FOLDER` succeeded.")
        keys = {*_NUTCH_KEYS, *islice(metadata_keys, _MAX_KEYS)}
        seen = (_AFTER_A_NUMBER.findall(record.fields.get("Metadata", "")) for record in self._sample)
        keys.update(islice(dict.fromkeys(key for found in seen for key in found), _MAX_KEYS))
        self._key = re.compile(f"({'|'.join(map(re.escape, sorted(keys, key=len, reverse=True)))}): ")

    def entries(self, region_zone: tzinfo) -> Iterator[Datum]:
        dates = Dates(region_zone)
        for record in self._sample:
            dates.learn(record.fields.get("Modified time", ""))
        for record in self._records():
            try:
                yield self._datum(record, dates)
            except (ValueError, OverflowError) as error:
                self.skipped += 1
                if self.skipped <= _MAX_PROBLEMS:
                    self.problems.append(Problem(record.file, record.line, f"this entry is skipped: {error}."))
        for name, hours in dates.guessed.items():
            message = f"{name} was read as UTC{hours:+g}. If that is wrong, set the region's timezone."
            self.problems.append(Problem(self.files[0], 1, message, warning=True))

    def _records(self) -> Iterator[_Record]:
        for file in self.files:
            if file.is_dir():
                raise UsageError(f"{file} is the crawldb itself. Dump it with: nutch readdb CRAWLDB -dump FOLDER")
            record = None
            for number, line in enumerate(read_lines(file), 1):
                label, _, value = line.partition(":")
                if "Version: " in line and not line.startswith("Metadata") and (start := _START.fullmatch(line)):
                    if record:
                        yield record
                    record = _Record(start[1], file, number)
                elif not line.strip():
                    continue
                elif record is None:
                    message = "this is not the text of `nutch readdb CRAWLDB -dump FOLDER`. Dump without -format."
                    raise BrokenFile([Problem(file, number, message)])
                elif "Metadata" not in record.fields:
                    record.fields[" ".join(label.split())] = value.strip()
                elif label == "Status":
                    yield record
                    record = _Record("", file, number)
                elif len(record.metadata_lines) < _MAX_METADATA_LINES:
                    record.metadata_lines.append(line)
            if record:
                yield record

    def _datum(self, record: _Record, dates: Dates) -> Datum:
        fields = record.fields
        if not record.url:
            raise ValueError("the line with its URL is damaged")
        if missing := [label for label in _LABELS if not fields.get(label)]:
            raise ValueError(f'it has no line "{missing[0]}"')
        code, score = _number(fields, "Status"), _number(fields, "Score")
        retries, seconds = _number(fields, "Retries since fetch"), _number(fields, "Retry interval")
        if code not in list(Status):
            raise ValueError(f'"{fields["Status"][:40]}" is not a status of the crawldb')
        if abs(seconds) > _MAX_SECONDS or abs(retries) > 255:
            raise ValueError("its interval or retry count is out of range")
        modified_at = dates.read(fields["Modified time"])
        return Datum(
            url=record.url,
            status=Status(int(code)).name,
            due=dates.read(fields["Fetch time"]) or AT_ONCE,
            modified_at=modified_at,
            retries=int(retries) % 256,  # Nutch counts in a signed byte
            interval=timedelta(seconds=seconds) if seconds > 0 else None,
            score=score,
            signature=None if fields["Signature"] == "null" else fields["Signature"],
            metadata=self._metadata(record),
        )

    def _metadata(self, record: _Record) -> dict[str, str]:
        """Nutch 1.2 prints "key: value" with nothing between pairs, so only known keys can split them."""
        text = record.fields.get("Metadata", "")
        metadata = {}
        if text not in ("", "null"):
            unknown, *rest = self._key.split(text)
            if unknown:
                key, _, value = unknown.partition(":")
                metadata[key] = value.removeprefix(" ")
            metadata |= dict(zip(rest[::2], rest[1::2], strict=True))
        for line in record.metadata_lines:
            key, equals, value = line.lstrip().partition("=")
            if equals and line[0].isspace():
                metadata[key] = value
            elif metadata:
                metadata[next(reversed(metadata))] += f"\n{line}"
        return metadata


def _number(fields: dict[str, str], label: str) -> float:
    with suppress(ValueError):
        number = float(fields[label].split()[0])
        if math.isfinite(number) and abs(number) < 1e38:
            return number
    raise ValueError(f'{label} is "{fields[label][:40]}", which is not a number')
