"""What a run has met so far, and the batches in which it hands that over."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crawler.extraction.records import Entry
from crawler.sources.source import End, Trouble
from crawler.sources.spider.frontier import Frontier, Node
from crawler.sources.spider.signs import Doubt
from crawler.storage.warc import Capture

MAX_BLOCKS = 3


@dataclass(frozen=True)
class Batch:
    entries: Sequence[Entry] = ()
    captures: tuple[Capture, ...] = ()
    caught_up: bool = False
    end: End | None = None
    trouble: Trouble | None = None
    """It ends a run that has no ads to show."""
    skipped: Trouble | None = None


@dataclass
class Tally:
    """Sets and mappings are by the keys of requests."""

    queue: Frontier = field(default_factory=Frontier)
    known: dict[int, Node] = field(default_factory=dict)
    """The requests for pages of known ads. They are made only if they are due."""
    hung: list[Node] = field(default_factory=list)
    """Those on which the spider hung or crashed before."""
    met: set[int] = field(default_factory=set)
    read: set[int] = field(default_factory=set)
    leads: set[int] = field(default_factory=set)
    """The pages that led to ads."""
    inline: set[int] = field(default_factory=set)
    """As in Memory."""
    doubts: dict[int, Doubt] = field(default_factory=dict)
    troubles: dict[int, tuple[Trouble, tuple[Capture, ...]]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """For a finding that stops no sweep."""

    pages: int = 0
    """That were no ad's own."""
    blocks: int = 0
    has_ads: bool = False
    says_empty: bool = False
    reads_ads: bool = False
    """Some ad's page has given an item, so the callback works."""
    reads_ads_again: bool = False
    """So has a known ad's, so no pipeline drops what it has seen before."""
    lacks_lists: bool = False
    stopped: str | None = None
    is_too_deep: bool = False

    @property
    def is_blocked(self) -> bool:
        return self.blocks >= MAX_BLOCKS

    @property
    def is_cut(self) -> bool:
        return bool(self.stopped or self.is_too_deep or self.is_blocked)

    @property
    def is_whole(self) -> bool:
        """Whether the run has shown all that the board offers."""
        return not (self.is_cut or self.lacks_lists) and (self.has_ads or self.says_empty)

    def believes(self, doubt: Doubt) -> bool:
        """Whether the spider has shown that it is not the one at fault."""
        return self.reads_ads_again if doubt.was_dropped else self.reads_ads
