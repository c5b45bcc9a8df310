"""What every matcher does: describe frames, build a reference from them, and compare."""

from typing import ClassVar, Protocol, Self

from visavis.arrays import Arrays, Floats, Pixels

FACE_SHAPE = (128, 96)
"""Height and width of the aligned grey face: level 0 of the pyramid."""


class Matcher(Protocol):
    """A trained matcher.

    Descriptions add: the quality-weighted sum of those of several frames, from any cameras, describes them all.
    That is how evidence is pooled, and why a matcher keeps no state between frames.
    """

    kind: ClassVar[str]  # the name under which `visavis.matchers.registry` restores it

    @property
    def stage(self) -> str:
        """The actor that runs `describe`: `g0`, `g1`, `g2`, `gmm` or `embedding`."""

    def describe(self, faces: Pixels) -> Floats:
        """Faces (n, height, width) at the size that its stage receives, to float32 descriptions (n, d)."""

    def enrol(self, descriptions: Floats) -> Floats:
        """One person's weighted descriptions (n, d), to a float32 reference (t,) whose length is fixed."""

    def compare(self, references: Floats, probes: Floats) -> Floats:
        """References (r, t) and summed descriptions (p, d), to scores (r, p); higher is more alike."""

    def to_arrays(self) -> Arrays:
        """Everything trained. `from_arrays` must give back a matcher with exactly the same output."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self: ...
