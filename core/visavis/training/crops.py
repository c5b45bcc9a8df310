"""The pictures of a photo, clip or frame folder and the face in each, with no decision made on them."""

from collections.abc import Iterator

from visavis.arrays import Pixels
from visavis.faces.patches import Search, cut
from visavis.faces.tracker import FINEST_SIDE, Tracked, Tracker
from visavis.media.chunks import Chunk
from visavis.media.decoding import Decoder
from visavis.media.feed import Feed
from visavis.media.sources import SourceLike


def pictures(source: SourceLike, interval_s: float = 0.0) -> Iterator[Pixels]:
    """The source's frames, at least `interval_s` apart."""
    due = 0.0
    with Feed([source]) as feed:
        decoder = Decoder(feed.cameras[0])
        for item in feed:
            for frame in decoder.feed(item) if isinstance(item, Chunk) else decoder.flush():
                if frame.time >= due and (picture := frame.pixels()) is not None:
                    due = frame.time + interval_s
                    yield picture


def track_picture(tracker: Tracker, picture: Pixels) -> Tracked:
    """Searches one picture afresh."""
    found: Tracked | Search = Search(deepest=FINEST_SIDE)
    while isinstance(found, Search):
        found = tracker.track(cut(picture, found))
    return found
