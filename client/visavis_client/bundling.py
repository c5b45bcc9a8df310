"""Sends a watch's video packets a few to a message, since the server pays for each message."""

from collections.abc import Iterable, Iterator

from visavis.limits import MAX_BUNDLE
from visavis.media.chunks import Chunk, Item

HOLD_S = 0.085
"""The longest that a packet is meant to wait: three share a message at 25 or 30 frames a second."""

_PROMPT_S = 1.0  # the first decision is not delayed
_SMALL_BYTES = 256 << 10


def bundled(items: Iterable[Item]) -> Iterator[Item | list[Chunk]]:
    """The items in their order. A packet is held only if its camera's next one is expected within `HOLD_S`."""
    held: list[Chunk] = []
    first: dict[str, float] = {}
    last: dict[str, float] = {}
    for item in items:
        if isinstance(item, Chunk) and not item.encoding.standalone and len(item.data) <= _SMALL_BYTES:
            gap, last[item.camera] = abs(item.time - last.get(item.camera, item.time)), item.time
            held.append(item)
            waited = abs(item.time - next(chunk.time for chunk in held if chunk.camera == item.camera))
            settled = item.time - first.setdefault(item.camera, item.time) >= _PROMPT_S
            if not (settled and gap > 0 and waited + gap <= HOLD_S and len(held) < MAX_BUNDLE):
                yield held
                held = []
        else:
            if held:
                yield held
                held = []
            yield item
    if held:
        yield held
