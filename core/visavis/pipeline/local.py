"""Runs the stages in this process, one stream at a time."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from visavis.media.chunks import Item
from visavis.models import ModelFiles
from visavis.pipeline.jobs import Update
from visavis.pipeline.rounds import Turn, Work, close_streams, run_round
from visavis.pipeline.stages import stage_builders
from visavis.world import World


class LocalStages:
    def __init__(self, world: World, files: ModelFiles) -> None:
        self._stages = {name: build() for name, build in stage_builders(world, files).items()}

    @property
    def names(self) -> Collection[str]:
        return self._stages

    def submit(self, stage: str, requests: list[Any]) -> Callable[[], list[Any]]:
        return [self._stages[stage](request) for request in requests].copy

    def run(self, work: Work, items: Iterable[Item]) -> Iterator[Update]:
        """`items` must be in timestamp order, as a `Feed` gives them."""
        live = any(camera.live for camera in work.cameras)
        began = time.monotonic()
        try:
            for item in items:
                batch = [item]
                while batch or work.backlog:
                    run_round(self, [Turn(work, batch, time.monotonic() - began if live else None)])
                    yield from work.updates
                    if work.done:
                        return
                    batch = []
        finally:
            close_streams(self, [work])
