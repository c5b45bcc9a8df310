"""The shipped world on LFW, on prints and in watch mode: python -m benchmarks.accuracy --data DIR [PART...]"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips, face_sets
from benchmarks.recipe import Recipe
from benchmarks.worlds import arguments
from visavis.arrays import Floats, Pixels
from visavis.datasets import Sample
from visavis.decision.results import Event, EventKind, Outcome, Reason
from visavis.engine import Engine
from visavis.errors import EnrolmentError
from visavis.scoring import score_all

_NUAA_FPS = 20
_NUAA_DEVELOPMENT = ("0001", "0003", "0005", "0007")  # the people on whom the liveness thresholds were chosen
_SWAPS = 200


def _cross_validated(scores: Floats, genuine: np.ndarray, folds: np.ndarray) -> float:
    """Accuracy, with each fold's threshold chosen on the others."""
    scores, right = np.nan_to_num(scores, nan=-1e9), 0
    for fold in np.unique(folds):
        rest = folds != fold
        steps = np.sort(scores[rest])
        middles = (steps[1:] + steps[:-1]) / 2
        threshold = middles[((scores[rest] > middles[:, None]) == genuine[rest]).sum(axis=1).argmax()]
        right += ((scores[~rest] > threshold) == genuine[~rest]).sum()
    return right / len(scores)


def lfw(data: Path, models: Path | None, profile: str) -> None:
    engine, recipe = Engine.load(profile, models=models, liveness=False), Recipe(models, confidence=0.6)
    pairs = [pair for pair in face_sets.lfw_pairs(data) if pair.fold > 5]
    rows = [next(score_all(engine, [Sample("a", "", (p.first,))], [Sample("b", "", (p.second,))])) for p in pairs]
    ours, outcomes = np.array([row[3] for row in rows], float), np.array([row[4] for row in rows])
    embedded = {path: recipe.embed(cv2.imread(str(path))) for path in {p for x in pairs for p in (x.first, x.second)}}
    theirs = np.array([embedded[pair.first] @ embedded[pair.second] for pair in pairs])
    genuine, folds = np.array([pair.genuine for pair in pairs]), np.array([pair.fold for pair in pairs])
    decided = np.where(outcomes == Outcome.UNDECIDED, np.nan, ours)
    for label, scores in (("recipe", theirs), ("score", ours), ("score, with undecided as a miss", decided)):
        print(f"LFW 6-10, {label}: {_cross_validated(scores, genuine, folds):.2%}, {np.isnan(scores).sum()} unscored")
    for label, kind in (("genuine", genuine), ("impostor", ~genuine)):
        print(f"  {label} pairs at {engine.policy.fmr:g}: {dict(Counter(outcomes[kind].tolist()))}")


def _read(paths: list[Path]) -> list[Pixels]:
    return [cv2.imread(str(path)) for path in paths]


def _timed(frames: list[Pixels], fps: float) -> list[tuple[float, Pixels]]:
    return [(index / fps, frame) for index, frame in enumerate(frames)]


def nuaa(data: Path, models: Path | None, profile: str) -> None:
    """Two-second attempts, one starting every half second, against the pictured person's own template."""
    engine = Engine.load(profile, models=models)
    sequences = face_sets.nuaa_sequences(data)
    live = {name[:4]: frames for (is_live, name), frames in reversed(sequences.items()) if is_live}
    templates = {person: engine.enroll(_read(frames[:20:2])) for person, frames in live.items()}
    reasons: dict[tuple[bool, bool], Counter[str]] = {}
    for (is_live, name), frames in sequences.items():
        pictures = _read(frames)
        for start in range(0, max(len(frames) - 2 * _NUAA_FPS, 0) + 1, _NUAA_FPS // 2):
            decision = engine.verify(templates[name[:4]], _timed(pictures[start : start + 2 * _NUAA_FPS], _NUAA_FPS))
            tally = reasons.setdefault((is_live, name[:4] in _NUAA_DEVELOPMENT), Counter())
            tally[decision.reason.value] += 1
    for (is_live, development), tally in sorted(reasons.items()):
        error = tally[Reason.SPOOF] if is_live else tally[Reason.MATCH]
        label = f"{'live' if is_live else 'print'} attempts of the {'development' if development else 'other'} people"
        print(f"NUAA, {label}: {error} of {tally.total()} {'called a spoof' if is_live else 'accepted'}; {dict(tally)}")


def strangers(data: Path, models: Path | None, profile: str) -> None:
    """NUAA's live sequences against each other: nine people at one webcam, and a set that no world was trained on."""
    engine = Engine.load(profile, models=models, liveness=False)
    sequences = {name: _read(frames[:60:3]) for (live, name), frames in face_sets.nuaa_sequences(data).items() if live}
    templates = [engine.enroll(frames[:8]) for frames in sequences.values()]
    accepted = np.array([engine.score(templates, frames[8:])[1] for frames in sequences.values()]) == Outcome.ACCEPT
    people = np.array([name[:4] for name in sequences])
    same = people[:, None] == people
    print(
        f"NUAA at {engine.policy.fmr:g}: false matches {accepted[~same].sum()} of {(~same).sum()}, "
        f"misses {(~accepted[same]).sum()} of {same.sum()}"
    )


def _to_and_fro(frames: list[Pixels], count: int) -> Iterator[Pixels]:
    cycle = [*frames, *frames[-2:0:-1]]
    return (cycle[index % len(cycle)] for index in range(count))


def swaps(data: Path, models: Path | None, profile: str) -> None:
    """One person gives way to another in the same room and place, between two frames, at a random moment."""
    rng = np.random.default_rng(0)
    essex = [_read(frames) for frames in face_sets.essex_sequences(data).values()]
    rooms = {
        "GRID": ([clips.frames_of(clip) for clip in clips.speakers(data)], None),
        "Essex": ([frames for frames in essex if frames[0].shape == (200, 180, 3)], False),
    }
    for room, (people, liveness) in rooms.items():
        engine = Engine.load(profile, models=models, liveness=liveness)
        delays, unverified, early = [], 0, 0
        while len(delays) < _SWAPS:
            first, second = (people[index] for index in rng.choice(len(people), 2, replace=False))
            cut = int(rng.integers(40, 90))
            frames = [*_to_and_fro(first[len(first) // 2 :], cut), *_to_and_fro(second, 60)]
            try:
                events = list(engine.watch(engine.enroll(first[: len(first) // 2 : 2]), _timed(frames, clips.FPS)))[:-1]
            except EnrolmentError:
                events = []
            if not events or events[0].kind is not EventKind.VERIFIED:
                unverified += 1
                continue
            flags = [event.time - cut / clips.FPS for event in events if event.kind is EventKind.DIFFERENT_PERSON]
            early += any(flag < 0 for flag in flags)
            delays.append(next((flag for flag in flags if flag >= 0), np.inf))
        print(
            f"swaps on {room}: {sum(delay <= 1 for delay in delays)} of {_SWAPS} flagged within 1 s, median "
            f"{np.median(delays):.2f} s; {early} flagged before the swap; {unverified} more never verified"
        )


def vigil(data: Path, models: Path | None, profile: str) -> None:
    """Ten minutes of one genuine person."""
    takes = [clips.frames_of(clip) for clip in sorted((data / "cremad").iterdir())]
    sitter = next(frames for (live, name), frames in face_sets.nuaa_sequences(data).items() if live and "0006" in name)
    views = [view for view in face_sets.pointing_views(data) if view.person == "pointing-10"]
    turns = [_read([view.path for view in views if view.series == series]) for series in (1, 2)]
    cases = {
        "CREMA-D, five takes joined": (takes[0], [frame for take in takes[1:] for frame in take], 30, None),
        "NUAA, at a webcam": (_read(sitter[:20]), _read(sitter[20:]), _NUAA_FPS, None),
        "Pointing'04, turning through all 93 poses": (turns[0], turns[1], 5, False),
    }
    for label, (enrolment, frames, fps, liveness) in cases.items():
        engine = Engine.load(profile, models=models, liveness=liveness)
        endless = ((index / fps, frame) for index, frame in enumerate(_to_and_fro(frames, 600 * fps)))
        updates = engine.watch(engine.enroll(list(islice(enrolment, 100))), endless)
        print(f"ten minutes of {label}: {dict(Counter(u.kind.value for u in updates if isinstance(u, Event)))}")


PARTS: dict[str, Callable[[Path, Path | None, str], None]] = {
    "lfw": lfw,
    "nuaa": nuaa,
    "strangers": strangers,
    "swaps": swaps,
    "vigil": vigil,
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--profile", default="standard")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    for part in given.parts:
        PARTS[part](given.data, given.models, given.profile)


if __name__ == "__main__":
    main()
