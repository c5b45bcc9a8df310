"""The settings of a protocol run. Importing this is cheap, so a command line can list the choices."""

from dataclasses import dataclass
from pathlib import Path

from visavis.errors import BadInputError

PROTOCOLS = ("people", "three-image", "two-groups", "pairs")
SYSTEMS = ("product", "papers")


@dataclass(frozen=True)
class ProtocolOptions:
    protocol: str = "people"
    system: str | None = None  # None: the product under `people` and `pairs`, the papers' matchers under the others
    splits: int | None = None  # None: 20 under `three-image`, else 1
    seed: int = 0
    fmr: float | None = None  # None: the world's own for the product, 1e-3 for the papers' matchers
    covariate: str | None = None  # a manifest column: results are also given for the probes with each of its values
    pairs: Path | None = None  # LFW's pairs.txt, or a file like it
    profile: str | None = None  # for the papers' matchers it chooses only the face detector
    models: Path | None = None

    # The product.
    world: Path | None = None
    liveness: bool = False

    # The papers' matchers.
    family: str = "fda"
    gaussians: int = 1
    cropped: bool = False  # the pictures are aligned faces already
    rotate: bool = True  # rotation normalisation
    equalise: bool = True  # histogram normalisation, under `two-groups`

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise BadInputError(f"there is no protocol {self.protocol!r}; choose one of {', '.join(PROTOCOLS)}")
        if self.system not in (None, *SYSTEMS):
            raise BadInputError(f"there is no system {self.system!r}; choose one of {', '.join(SYSTEMS)}")
        if self.product and self.protocol not in ("people", "pairs"):
            raise BadInputError(f"{self.protocol} trains the papers' matchers; evaluate the product by people or pairs")
        if (self.protocol == "pairs") != (self.pairs is not None):
            raise BadInputError("the pairs protocol and a pairs file go together; give both or neither")
        if self.splits is not None and self.splits < 1:
            raise BadInputError(f"{self.splits} splits are too few; ask for one or more")
        if self.splits not in (None, 1) and (self.product or self.pairs):
            raise BadInputError("the product and the pairs protocol have no random splits; leave their number out")
        if self.seed < 0:
            raise BadInputError(f"the seed is {self.seed}; give zero or more")
        if self.fmr is not None and not 0 < self.fmr < 1:
            raise BadInputError(f"{self.fmr} is not a false match rate; give a fraction such as 1e-3")
        if self.product and self.cropped:
            raise BadInputError("the product finds faces itself; cropped faces are for the papers' matchers")
        if self.world and not self.product:
            raise BadInputError("the papers' matchers are trained by the protocol; a world is for the product")

    @property
    def product(self) -> bool:
        return self.system == "product" if self.system else self.protocol in ("people", "pairs")

    @property
    def split_count(self) -> int:
        return self.splits or (20 if self.protocol == "three-image" else 1)
