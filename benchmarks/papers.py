"""Regenerates the tables of docs/results.md: python -m benchmarks.papers --data DIR [--models DIR]"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks import bssr1, papers_data, papers_page
from benchmarks.papers_fusion import fusion_tables
from benchmarks.papers_video import video_tables
from visavis.faces.finders import load_finder

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
PARTS = ("fusion", "video", "bssr1")
SPLITS = 20


def part_tables(part: str, data: Path, models: Path | None, development: bool) -> dict[str, str]:
    if part == "bssr1":
        return {"bssr1": bssr1.markdown_table(data)}
    finder = load_finder("standard", models)
    if part == "video":
        return video_tables(data, finder, SPLITS)
    with tempfile.TemporaryDirectory() as work:
        faces = papers_data.stills(data, Path(work), finder, development)
    return fusion_tables(faces, 4 if development else SPLITS, development)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--models", type=Path)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    choice.add_argument(
        "--development",
        action="store_true",
        help="for trying out changes: print the fusion tables for the development people, 4 splits at 1%% FMR",
    )
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with threadpool_limits(1):  # the matrices are small, and more threads only wait on each other
        for part in ["fusion"] if options.development else options.only:
            start = time.process_time()
            tables = part_tables(part, options.data, options.models, options.development)
            print(*tables.values(), sep="\n\n", end="\n\n", flush=True)
            print(f"{part}: {time.process_time() - start:.0f} s of CPU", file=sys.stderr)
            if not options.development:
                papers_page.fill(PAGE, tables)


if __name__ == "__main__":
    main()
