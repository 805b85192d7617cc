"""Applies the settings of a region that shape its documents: `redact`, `synonyms` and conf/synonyms.txt."""

from crawler.config.errors import BrokenFile
from crawler.config.synonyms import load_synonyms
from crawler.cycle.context import StepContext
from crawler.cycle.counts import Counts
from crawler.storage import documents
from crawler.storage.documents import Settings


def apply_settings(context: StepContext, counts: Counts) -> None:
    """If they changed, every searchable ad is queued to be sent again. A broken file leaves the last good synonyms."""
    region, old = context.region, documents.settings(context.db, context.code)
    try:
        synonyms = load_synonyms(region.folder / "conf") if region.synonyms else None
    except BrokenFile as error:
        synonyms = old.synonyms or ()
        counts.report("", "synonyms", f"the earlier synonyms stay until this is mended: {error.problems[0]}")
    new = Settings(region.redact, region.country if region.redact else None, synonyms)
    if new != old:
        with context.db.writing(context.code) as tx:
            documents.change_settings(tx, context.code, new)
