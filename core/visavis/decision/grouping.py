"""Which faces show the same person."""

from collections.abc import Sequence

import numpy as np

from visavis.arrays import Floats, unit


def group(identities: Sequence[Floats], threshold: float) -> list[tuple[Floats, list[int]]]:
    """Each group's identity and members, after merging the two most alike groups until none reach `threshold`.

    Groups are compared by their means, so one odd frame cannot chain two people together.
    """
    sums = np.array(identities)
    members = [[index] for index in range(len(sums))]
    while len(members) > 1:
        likeness = np.triu(unit(sums) @ unit(sums).T + 2, 1)
        keep, merge = divmod(int(likeness.argmax()), len(members))
        if likeness[keep, merge] - 2 < threshold:
            break
        sums[keep] += sums[merge]
        sums = np.delete(sums, merge, axis=0)
        members[keep] += members.pop(merge)
    return list(zip(unit(sums), members, strict=True))
