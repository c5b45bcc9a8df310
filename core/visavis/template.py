"""One person's enrolment."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from visavis import bundle
from visavis.arrays import Floats

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True, eq=False)
class Template:
    """Holds no picture. It can be compared only by the world whose `id` is `world_id`."""

    world_id: str
    frames: int
    references: dict[str, Floats] = field(repr=False)  # by matcher: what `compare` takes
    pooled: dict[str, Floats] = field(repr=False)  # by matcher: the summed descriptions, kept to add material later

    def to_bytes(self) -> bytes:
        # One array for all: a zip member for each would add a third to the size and most of the reading time.
        vectors = [*self.references.values(), *(self.pooled[name] for name in self.references)]
        header = {
            "world_id": self.world_id,
            "frames": self.frames,
            "matchers": list(self.references),
            "lengths": [len(vector) for vector in vectors],
        }
        return bundle.pack("template", FORMAT_VERSION, header, {"values": np.concatenate(vectors, dtype=np.float32)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with bundle.unpacked(data, "template", FORMAT_VERSION, "the template") as (header, arrays):
            names, ends = header["matchers"], np.cumsum(header["lengths"])
            if arrays["values"].shape != (ends[-1],):
                raise ValueError("the lengths do not add up")
            vectors = np.split(arrays["values"], ends[:-1])
            return cls(
                world_id=str(header["world_id"]),
                frames=int(header["frames"]),
                references=dict(zip(names, vectors[: len(names)], strict=True)),
                pooled=dict(zip(names, vectors[len(names) :], strict=True)),
            )
