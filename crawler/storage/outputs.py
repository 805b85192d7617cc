"""A file that a command writes for the user, on disk or in S3. It appears whole or not at all."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from crawler.config.errors import FreshcrawlError, UsageError


@contextmanager
def writing_to(target: str) -> Iterator[IO[bytes]]:
    try:
        with _to_s3(target) if "://" in target else _to_file(Path(target).expanduser()) as out:
            yield out
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FreshcrawlError(f"Cannot write {target}: {error.strerror}.") from None


@contextmanager
def _to_file(path: Path) -> Iterator[IO[bytes]]:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file.")
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as out:
            yield out
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as out:
            yield out
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _to_s3(target: str) -> Iterator[IO[bytes]]:
    """Through a temporary file, which boto3 sends in parts."""
    found = re.fullmatch(r"s3://([\w.-]+)/(.*[^/])", target)
    if found is None:
        raise UsageError("The target must be a file, or look like s3://BUCKET/NAME.")
    import boto3
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError

    with tempfile.TemporaryFile() as out:
        yield out
        out.seek(0)
        try:
            boto3.Session().client("s3").upload_fileobj(out, found[1], found[2])
        except (Boto3Error, BotoCoreError, ClientError, ValueError) as error:
            raise FreshcrawlError(
                f"Cannot write {target}: {error}. Check the bucket and the AWS_* variables."
            ) from None
