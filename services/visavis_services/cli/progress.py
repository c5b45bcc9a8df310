"""Progress bars for long work, on standard error."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def progress_bar(items: Sequence[T], label: str) -> Iterable[T]:
    """A `visavis.progress.Track` that draws a bar."""
    from rich.console import Console
    from rich.progress import track

    return track(items, description=label, console=Console(stderr=True))
