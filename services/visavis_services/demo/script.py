"""Who the demo enrols, and the attempts that it makes."""

from dataclasses import dataclass
from pathlib import Path

from visavis.arrays import Pixels
from visavis.media.pictures import pictures, write_clip
from visavis_services.demo.footage import carphone, footage, orl_photos

_PEOPLE = range(1, 11)
_STRANGERS = (11, 12)
_ENROLMENT_PHOTOS = 7
_SIZE = (320, 240)
_CAMERAS = 3
_FRAMES = 24
_TALKER = "carphone"


@dataclass(frozen=True)
class Attempt:
    claim: str
    person: str
    cameras: tuple[Path, ...]
    composed: bool = True  # from photos, so liveness has to be off

    @property
    def genuine(self) -> bool:
        return self.claim == self.person


@dataclass(frozen=True)
class Script:
    enrolments: dict[str, list[Pixels] | Path]
    attempts: list[Attempt]


def write_script(folder: Path) -> Script:
    """Each ORL person is enrolled from seven photos. Three cameras then see them go through the other three."""
    enrolments: dict[str, list[Pixels] | Path] = {}
    cameras = {}
    for person in (*_PEOPLE, *_STRANGERS):
        name, photos = f"orl-{person}", orl_photos(person)
        cameras[name] = tuple(
            write_clip(
                folder / f"{name}-{view}.mp4", footage(photos[_ENROLMENT_PHOTOS:], _FRAMES, size=_SIZE, seed=view)
            )
            for view in range(_CAMERAS)
        )
        if person in _PEOPLE:
            enrolments[name] = footage(photos[:_ENROLMENT_PHOTOS], _ENROLMENT_PHOTOS, size=_SIZE)
    enrolled, seen = list(enrolments), list(cameras)

    frames = list(pictures(carphone()))
    enrolments[_TALKER] = write_clip(folder / "first-half.mp4", frames[: len(frames) // 2])
    talking = (write_clip(folder / "second-half.mp4", frames[len(frames) // 2 :]),)

    attempts = [Attempt(_TALKER, _TALKER, talking, composed=False), Attempt(enrolled[0], _TALKER, talking, False)]
    for index, claim in enumerate(enrolled):
        impostor = seen[index + len(_STRANGERS)]
        attempts += [Attempt(claim, claim, cameras[claim]), Attempt(claim, impostor, cameras[impostor])]
    return Script(enrolments, attempts)
