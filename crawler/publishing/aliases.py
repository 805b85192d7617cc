"""Names a region's collections, and points the aliases at them.

A second database on the same Solr, such as a laptop's, must not replace or drop what production serves. So a
collection's name says which database made it, and only `reindex` takes an alias from another.
"""

import secrets

from crawler.config import clock
from crawler.storage import documents, locks
from crawler.storage.db import Database
from crawler.storage.solr.collections import ALL_REGIONS, Solr, SolrError, region_alias


def new_collection_name(db: Database, region: str) -> str:
    return f"{_prefix(db, region)}{clock.now():%Y%m%d%H%M%S}{secrets.token_hex(2)}"


def own_collections(db: Database, solr: Solr, region: str) -> list[str]:
    prefix = _prefix(db, region)
    return [name for name in solr.collections() if name.startswith(prefix)]


def refuse_if_taken(db: Database, solr: Solr, region: str) -> None:
    alias = region_alias(region)
    if theirs := _foreign(documents.installation(db), solr.aliases().get(alias, []), set(solr.collections())):
        raise SolrError(
            f"The alias {alias} serves {theirs[0]}, which another database made. Check FRESHCRAWL_DB_URL and "
            f"FRESHCRAWL_SOLR_URL. To replace that index with this database's ads, run `freshcrawl reindex {region}`."
        )


def sync_aliases(db: Database, solr: Solr, taking: str | None = None) -> None:
    """Points each jobs_<region>, and jobs, at the collections that Postgres names. `taking` is a region."""
    with locks.holding(db, locks.ALIASES):
        named = documents.collections(db)  # first: a collection exists before Postgres names it
        ours, existing, aliases = documents.installation(db), set(solr.collections()), solr.aliases()
        regional = {alias: names for alias, names in aliases.items() if alias.startswith(region_alias(""))}
        wanted = {alias: names for alias, names in regional.items() if _foreign(ours, names, existing)}
        for code, name in named.items():
            alias = region_alias(code)
            if alias not in wanted or code == taking:
                # After a restore, Postgres may name one that is long gone. Until it is rebuilt, what is there serves.
                serving = [old for old in aliases.get(alias, ()) if old in existing]
                wanted[alias] = [name] if name in existing else serving
        wanted[ALL_REGIONS] = sorted(name for names in wanted.values() for name in names)
        for alias, names in wanted.items():
            if aliases.get(alias, []) != names:
                solr.set_alias(alias, names)


def _prefix(db: Database, region: str) -> str:
    return f"{region_alias(region)}.{documents.installation(db)}."


def _foreign(ours: str, names: list[str], existing: set[str]) -> list[str]:
    made_by = {name: parts[1] for name in names if name in existing and len(parts := name.split(".")) == 3}
    return [name for name, installation in made_by.items() if installation != ours]
