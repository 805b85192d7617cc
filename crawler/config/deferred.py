"""A mapping whose values are made when they are first asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Deferred(Mapping[K, V]):
    """Its keys cost nothing. One whose value turns out to be None raises KeyError, and is left out of `items`."""

    def __init__(self, keys: Iterable[K], make: Callable[[K], V | None]) -> None:
        self._keys = dict.fromkeys(keys)
        self._make: Callable[[Any], V | None] = cache(make)

    def __getitem__(self, key: K) -> V:
        if key not in self._keys or (value := self._make(key)) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def items(self) -> Any:
        return self._made().items()

    def values(self) -> Any:
        return self._made().values()

    def _made(self) -> dict[K, V]:
        return {key: value for key in self._keys if (value := self._make(key)) is not None}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._made(),)
