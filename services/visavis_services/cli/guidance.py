"""Telling the person what to change, on standard error."""

import click

from visavis.decision.results import Hint, Progress

_SETTLE_S = 0.5


class Guidance:
    """Gives each camera's advice once it has held for a moment, so that a blink or one bad frame prints nothing."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[Hint | None, float]] = {}
        self._given: dict[str, Hint | None] = {}

    def show(self, progress: Progress) -> None:
        for report in progress.cameras:
            hint, since = self._seen.setdefault(report.camera, (report.hint, report.time))
            if hint is not report.hint:
                self._seen[report.camera] = report.hint, report.time
            elif report.time - since >= _SETTLE_S and hint is not self._given.get(report.camera):
                self._given[report.camera] = hint
                if hint:
                    click.echo(f"{report.camera}: {hint.advice}", err=True)
