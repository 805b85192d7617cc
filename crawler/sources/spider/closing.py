"""The end of a run: which ads are gone, and whether the sweep was complete."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from crawler.config import clock
from crawler.config.site import Site
from crawler.extraction.records import Entry
from crawler.sources.source import End, Trouble
from crawler.sources.spider.memory import Memory
from crawler.sources.spider.tally import Batch, Tally

MANY = 10
_ENTRIES_AT_A_TIME = 1000


class Closer:
    def __init__(self, site: Site, memory: Memory, tally: Tally) -> None:
        self._site = site
        self._memory = memory
        self._tally = tally

    def missing(self, since: datetime) -> list[int]:
        """The known ads that no list has shown since then."""
        met, began = self._tally.met | self._memory.seen, since.timestamp()
        ads = ((key, known) for key, known in self._memory.pages.items() if known.kind == "ad" and key not in met)
        return [key for key, known in ads if known.at < began or known.missed_at]

    def unproven(self) -> list[int]:
        """The doubts that may yet be the spider's fault, or the board's."""
        tally = self._tally
        is_wave = sum(doubt.is_listed for doubt in tally.doubts.values()) >= MANY
        return [
            key
            for key, doubt in tally.doubts.items()
            if not (tally.believes(doubt) or (doubt.is_plain and not (is_wave and doubt.is_listed)))
        ]

    def settle(self) -> Iterator[Batch]:
        """Closes the ads that are gone, and lists all others."""
        memory, gone = self._memory, self._gone() | self._unlisted()
        ads = {key: known for key, known in memory.pages.items() if known.kind == "ad"}
        # Most of a site's ads together are only left out, so that they are held as any list's would be.
        is_held = len(gone) >= MANY and 2 * len(gone) > len(ads)
        gone = {} if is_held and not self._tally.is_whole else gone
        entries = [Entry(known.link, id=known.id, unchanged=True) for key, known in ads.items() if key not in gone]
        for key, reason in gone.items():
            known = memory.pages.pop(key)
            entries += [] if is_held else [Entry(known.link, id=known.id, gone=self._site.secrets.hide(reason))]
        for start in range(0, len(entries), _ENTRIES_AT_A_TIME):
            yield Batch(entries[start : start + _ENTRIES_AT_A_TIME])

    def _gone(self) -> dict[int, str]:
        memory, tally = self._memory, self._tally
        has_no_witness = tally.is_whole and not any(map(memory.is_ad, tally.met - tally.doubts.keys()))
        for key in self.unproven():
            doubt = tally.doubts[key]
            if key in memory.pages and (doubt.is_listed or not has_no_witness):
                del tally.doubts[key]
                what = "your pipelines" if doubt.was_dropped else memory.pages[key].callback
                message = f"{doubt.url}: {doubt.reason}, and no other ad's page does better. Check {what}"
                tally.troubles[key] = Trouble("spider", self._site.secrets.hide(message)), ()
                if not memory.is_ad(key):
                    del memory.pages[key]
        return {key: doubt.reason for key, doubt in tally.doubts.items() if memory.is_ad(key)}

    def _unlisted(self) -> dict[int, str]:
        tally, wait = self._tally, self._site.unlisted
        missed = {key: one.missed_at for key, one in self._memory.pages.items() if one.missed_at}
        missed = {key: at for key, at in missed.items() if key not in tally.doubts}
        if missed and wait is None:
            ads = f"{len(missed):,} ads have" if len(missed) > 1 else "1 ad has"
            tally.notes.append(f"{ads} left its lists, but not its pages, and can stay for ever. Set `unlisted: 3d`")
        if wait is None or not tally.is_whole:
            return {}
        before = (clock.now() - wait).timestamp()
        return {key: "it has left its list, and `unlisted` has passed" for key, at in missed.items() if at <= before}

    def finish(self) -> Batch:
        memory, tally = self._memory, self._tally
        if tally.is_whole:
            memory.keep_only(tally.met, tally.leads, tally.inline)
        memory.problems = {key: (one.kind, one.message) for key, (one, _) in tally.troubles.items()}
        memory.end_run()
        end: End = "depth" if tally.is_too_deep else "stopped" if tally.stopped else "end"
        batch = self.with_troubles(Batch(caught_up=True, end=end))
        if tally.has_ads or (tally.says_empty and not batch.skipped):
            return batch
        why = "".join(f": {refusal}" for refusal in tally.refusals[:1]) or ", and no page says that there are no jobs"
        why = f", and stopped: {self._site.secrets.hide(tally.stopped)}" if tally.stopped else why
        return Batch(captures=batch.captures, trouble=batch.skipped or Trouble("spider", f"it gave no items{why}"))

    def with_troubles(self, batch: Batch) -> Batch:
        """This run's, and those of earlier runs on pages that this one has not read."""
        tally, problems = self._tally, self._memory.problems
        if tally.refusals and tally.has_ads:
            tally.notes[:] = [note for note in tally.notes if not note.startswith("a request")]
            tally.notes.append(f"a request was not made{_more(len(tally.refusals))}: {tally.refusals[0]}")
        if not problems:
            return batch
        trouble, captures = next(iter(tally.troubles.values()), (Trouble(*next(iter(problems.values()))), ()))
        skipped = replace(trouble, message=trouble.message + _more(len(problems)))
        return replace(batch, captures=captures, skipped=skipped)


def _more(count: int) -> str:
    return f" (and {count - 1:,} more)" if count > 1 else ""
