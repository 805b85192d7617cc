"""Collections, aliases and writes."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import orjson
import pysolr

from crawler.storage.solr.session import SolrError, SolrSession, SolrUnavailable

__all__ = ["ALL_REGIONS", "Solr", "SolrError", "SolrUnavailable", "region_alias"]

ALL_REGIONS = "jobs"

_DOCS_PER_REQUEST = 500
_LOOK_SECONDS = 15
_QUERY_SECONDS = 60
_WRITE_SECONDS = 180
_CREATE_ATTEMPTS = 4


def region_alias(region: str) -> str:
    return f"{ALL_REGIONS}_{region}"


class Solr:
    """A SolrCloud cluster. Use one instance per thread."""

    def __init__(self, url: str, replicas: int | None = None) -> None:
        """`replicas` is for new collections: by default two, or one on a single node."""
        self._session = SolrSession(url)
        self._replicas = replicas

    def __enter__(self) -> "Solr":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def aliases(self) -> dict[str, list[str]]:
        return {alias: names.split(",") for alias, names in self._look("LISTALIASES").get("aliases", {}).items()}

    def collections(self) -> list[str]:
        return sorted(self._look("LIST")["collections"])

    def is_outdated(self, collection: str) -> bool:
        """Whether it was made with another configset than today's."""
        from crawler.storage.solr.configset import configset

        cluster = self._look("CLUSTERSTATUS", collection=collection)["cluster"]
        return bool(cluster["collections"][collection].get("configName") != configset().name)

    def declared_fields(self, collection: str) -> set[str]:
        reply = self._session.get(f"{self._address(collection)}/schema/fields", timeout=_LOOK_SECONDS)
        return {field["name"] for field in self._session.decode(reply.content)["fields"]}

    def create(self, collection: str) -> None:
        """Return once the collection exists and takes writes, whoever made it."""
        for attempt in range(1, _CREATE_ATTEMPTS + 1):
            cluster = self._look("CLUSTERSTATUS")["cluster"]
            try:
                if collection not in cluster["collections"]:
                    self._create(collection, cluster)
                return self._await_leader(collection)
            except SolrError as error:
                # Another process may be uploading the same files, or creating the same collection.
                if error.status not in (400, 500) or attempt == _CREATE_ATTEMPTS:
                    raise
                time.sleep(attempt / 4)

    def drop(self, collection: str) -> None:
        """Solr refuses while an alias points at the collection."""
        try:
            self._change("DELETE", name=collection)
        except SolrError as error:
            if error.status != 400 or collection in self.collections():
                raise

    def set_alias(self, alias: str, collections: Iterable[str]) -> None:
        if names := ",".join(collections):
            self._change("CREATEALIAS", name=alias, collections=names)
        else:
            self._change("DELETEALIAS", name=alias)

    def add(self, collection: str, docs: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        """Send documents without committing. Returns the reason for each id that was rejected; the rest arrive."""
        rejected: dict[str, str] = {}
        for start in range(0, len(docs), _DOCS_PER_REQUEST):
            rejected |= self._add(collection, docs[start : start + _DOCS_PER_REQUEST])
        return rejected

    def delete(self, collection: str, ids: Iterable[str | int]) -> None:
        if names := [str(one) for one in ids]:
            self._update(collection, {"delete": names})

    def commit(self, collection: str) -> None:
        """Return once every change sent so far is durable and searchable."""
        self._client(collection, _WRITE_SECONDS).commit()

    def count(self, collection: str) -> int:
        return int(self.select(collection, {"rows": 0})["response"]["numFound"])

    def revisions(self, collection: str) -> Iterator[tuple[str, int]]:
        """Each searchable id with its `_revision_`, in the order of the ids as text."""
        for doc in self.scan(collection, "id,_revision_", rows=20_000):
            yield doc["id"], doc.get("_revision_", 0)

    def select(self, collection: str, params: Mapping[str, Any]) -> dict[str, Any]:
        reply: dict[str, Any] = self._client(collection, _QUERY_SECONDS).search(**{"q": "*:*", **params}).raw_response
        return reply

    def scan(self, collection: str, fields: str, rows: int) -> Iterator[dict[str, Any]]:
        """Every searchable document, holding `rows` of them at a time."""
        client, mark = self._client(collection, _QUERY_SECONDS), "*"
        while True:
            page = client.search("*:*", fl=fields, rows=rows, sort="id asc", cursorMark=mark)
            yield from page.docs
            if len(page.docs) < rows:
                return
            mark = page.nextCursorMark

    def _add(self, collection: str, docs: Sequence[Mapping[str, Any]]) -> dict[str, str]:
        # Solr's tolerant update processor is no substitute for halving: it blames documents for a full disk too.
        try:
            self._update(collection, list(docs))
            return {}
        except orjson.JSONEncodeError as error:
            reason = str(error)
        except SolrError as error:
            if error.status != 400:
                raise
            reason = error.reason
        if len(docs) == 1:
            return {str(docs[0].get("id")): reason}
        half = len(docs) // 2
        return self._add(collection, docs[:half]) | self._add(collection, docs[half:])

    def _create(self, collection: str, cluster: Mapping[str, Any]) -> None:
        from crawler.storage.solr.configset import configset

        config = configset()
        # A configset is listed before all its files have arrived, so only its use proves it whole.
        if all(other.get("configName") != config.name for other in cluster["collections"].values()):
            self._session.post(
                f"{self._session.url}/admin/configs",
                params={"action": "UPLOAD", "name": config.name, "overwrite": "true"},
                data=config.archive,
                headers={"Content-Type": "application/octet-stream"},
                timeout=_WRITE_SECONDS,
            )
        replicas = self._replicas or min(2, len(cluster["live_nodes"]))
        options = {"numShards": "1", "replicationFactor": str(replicas), "collection.configName": config.name}
        self._change("CREATE", name=collection, **options)

    def _await_leader(self, collection: str) -> None:
        deadline = time.monotonic() + _QUERY_SECONDS
        while time.monotonic() < deadline:
            cluster = self._look("CLUSTERSTATUS", collection=collection)["cluster"]
            for shard in cluster["collections"][collection]["shards"].values():
                if any(one.get("leader") and one["state"] == "active" for one in shard["replicas"].values()):
                    return
            time.sleep(0.2)
        raise SolrUnavailable(f"The collection {collection} at {self._session.url} has no active leader.")

    def _update(self, collection: str, body: object) -> None:
        # Not through pysolr, which walks every value in Python before it encodes them.
        self._session.post(
            f"{self._address(collection)}/update",
            data=orjson.dumps(body),
            headers={"Content-Type": "application/json"},
            timeout=_WRITE_SECONDS,
        )

    def _client(self, collection: str, timeout: int) -> pysolr.Solr:
        return pysolr.Solr(self._address(collection), decoder=self._session, timeout=timeout, session=self._session)

    def _address(self, collection: str) -> str:
        return f"{self._session.url}/{quote(collection, safe='')}"

    def _look(self, action: str, **params: str) -> dict[str, Any]:
        return self._admin({"action": action, **params}, _LOOK_SECONDS)

    def _change(self, action: str, **params: str) -> None:
        self._admin({"action": action, **params}, _WRITE_SECONDS)

    def _admin(self, params: dict[str, str], timeout: int) -> dict[str, Any]:
        response = self._session.get(f"{self._session.url}/admin/collections", params=params, timeout=timeout)
        return self._session.decode(response.content)
