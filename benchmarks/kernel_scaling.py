"""Time and memory of training a world's seven matchers, and what describing a face then costs.

    python -m benchmarks.kernel_scaling [--family ica] [--images 2000 20000]

The faces are ORL's, shifted and noised. The cost does not depend on what they show.
"""

import argparse
import resource
import time

import cv2
import numpy as np

from visavis import bundle
from visavis.arrays import Pixels
from visavis.matchers.pyramid import stage_inputs
from visavis.matchers.registry import FAMILIES, train_matchers
from visavis_services.demo.footage import orl_photos


def many_faces(count: int, rng: np.random.Generator) -> Pixels:
    photos = [cv2.resize(photo, (112, 144)) for person in range(1, 41) for photo in orl_photos(person)]
    faces = np.empty((count, 128, 96), np.uint8)
    for index, (top, left) in enumerate(rng.integers(16, size=(count, 2))):
        noise = rng.integers(8, size=(128, 96), dtype=np.uint8)
        faces[index] = cv2.add(photos[index % len(photos)][top : top + 128, left : left + 96], noise)
    return faces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--family", choices=FAMILIES, default="fda")
    parser.add_argument("--images", type=int, nargs="+", default=[2000, 20000])
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    print("| Images | Training, s | CPU, s | Peak memory, GB | Stored, MB | Describing one face, CPU ms |")
    print("|---|---|---|---|---|---|")
    for count in sorted(options.images):
        faces, index = many_faces(count, rng), np.arange(count)
        wall, cpu = time.perf_counter(), time.process_time()
        matchers = train_matchers(faces, index // 10, index, family=options.family, rng=rng)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts in KiB
        stored = sum(len(bundle.pack("world", 1, {}, each.to_arrays(), compress=True)) for each in matchers.values())
        start = time.process_time()
        for face in faces[:1000]:
            inputs = stage_inputs(face[None])
            for matcher in matchers.values():
                matcher.describe(inputs[matcher.stage])
        each_ms = 1000 * (time.process_time() - start) / len(faces[:1000])
        print(f"| {count:,} | {wall:.0f} | {cpu:.0f} | {peak:.2f} | {stored / 1e6:.1f} | {each_ms:.2f} |")


if __name__ == "__main__":
    main()
