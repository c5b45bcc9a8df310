"""How long work in the core reports its progress without knowing about terminals."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, items: Sequence[T], label: str) -> Iterable[T]:
        """Yields `items`, showing how far along they are."""


def silently(items: Sequence[T], label: str) -> Iterable[T]:
    return items
