"""Where segment files are kept: a folder, or S3."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic
from typing import Any, BinaryIO, Protocol

from crawler.config.errors import FreshcrawlError, UsageError


class StoreFailed(FreshcrawlError):
    """The segment store cannot be used just now."""


class Damaged(FreshcrawlError):
    """A segment file is missing, or is not what was written."""


class Blobs(Protocol):
    def put(self, name: str, data: bytes) -> None:
        """Returns once the whole file is durable. A reader never sees part of it."""

    def get(self, name: str, start: int = 0, length: int | None = None) -> bytes: ...

    def size(self, name: str) -> int: ...

    def delete(self, name: str) -> None: ...


def open_blobs(location: str) -> Blobs:
    if re.match(r"s3://[\w.-]+(/|$)", location):
        return S3Blobs(location)
    if "://" in location:
        raise UsageError("FRESHCRAWL_SEGMENTS must be a folder, or look like s3://BUCKET/PREFIX.")
    return FolderBlobs(Path(location).expanduser())


class FolderBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def _using(self, name: str) -> Iterator[Path]:
        try:
            yield self._folder / name
        except FileNotFoundError:
            raise Damaged(f"The segment file {self._folder / name} is missing.") from None
        except OSError as error:
            raise StoreFailed(f"Cannot use the segment file {self._folder / name}: {error.strerror}.") from None

    def put(self, name: str, data: bytes) -> None:
        with self._using(name) as path:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".part")
            try:
                with partial.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def get(self, name: str, start: int = 0, length: int | None = None) -> bytes:
        with self._using(name) as path, path.open("rb") as file:
            file.seek(start)
            return file.read(-1 if length is None else length)

    def size(self, name: str) -> int:
        with self._using(name) as path:
            return path.stat().st_size

    def delete(self, name: str) -> None:
        with self._using(name) as path:
            path.unlink(missing_ok=True)
            path.with_suffix(".part").unlink(missing_ok=True)


def _s3_client(location: str) -> Any:
    """Credentials, region and endpoint come from boto3's usual settings, such as AWS_ENDPOINT_URL."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    config = Config(connect_timeout=10, read_timeout=60, retries={"mode": "standard", "total_max_attempts": 3})
    try:
        return boto3.Session().client("s3", config=config)
    except (BotoCoreError, ValueError) as error:
        raise StoreFailed(f"Cannot use {location}: {error}. Check the AWS_* variables.") from None


def copy_object(url: str, file: BinaryIO, known: str | None, limit: int, deadline: float, *, cut: bool) -> str | None:
    """Returns its ETag, or None if that is still `known`. With `cut`, an object over `limit` is not refused."""
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, _, key = url.removeprefix("s3://").partition("/")
    try:
        reply = _s3_client(url).get_object(Bucket=bucket, Key=key, **({"IfNoneMatch": known} if known else {}))
        with closing(reply["Body"]) as body:
            if not cut and reply.get("ContentLength", 0) > limit:
                raise StoreFailed(f"the feed is larger than max_size ({limit:,} bytes)")
            while file.tell() <= limit and (piece := body.read(2**18)):
                file.write(piece)
                if monotonic() > deadline:
                    raise StoreFailed("no complete answer within `budget`")
        file.flush()
        return str(reply.get("ETag") or "none")
    except (BotoCoreError, ClientError, OSError) as error:
        if isinstance(error, ClientError) and error.response["ResponseMetadata"].get("HTTPStatusCode") == 304:
            return None
        raise StoreFailed(f"cannot copy the object: {error}") from None


class S3Blobs:
    def __init__(self, location: str) -> None:
        self._location = location.rstrip("/")
        self._bucket, _, prefix = self._location.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._client = _s3_client(self._location)

    @contextmanager
    def _using(self, name: str) -> Iterator[dict[str, str]]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield {"Bucket": self._bucket, "Key": self._prefix + name}
        except (BotoCoreError, ClientError) as error:
            code = getattr(error, "response", None) and error.response.get("Error", {}).get("Code")
            if code in ("NoSuchKey", "404", "InvalidRange"):
                raise Damaged(f"The segment file {self._location}/{name} is missing or cut short.") from None
            raise StoreFailed(f"Cannot use the segment file {self._location}/{name}: {error}") from None

    def put(self, name: str, data: bytes) -> None:
        with self._using(name) as place:
            self._client.put_object(**place, Body=data, ContentType="application/warc")

    def get(self, name: str, start: int = 0, length: int | None = None) -> bytes:
        with self._using(name) as place:
            if start or length is not None:
                place["Range"] = f"bytes={start}-{'' if length is None else start + length - 1}"
            return bytes(self._client.get_object(**place)["Body"].read())

    def size(self, name: str) -> int:
        with self._using(name) as place:
            return int(self._client.head_object(**place)["ContentLength"])

    def delete(self, name: str) -> None:
        with self._using(name) as place:
            self._client.delete_object(**place)
