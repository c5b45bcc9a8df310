"""What an evaluation found, as JSON and as tables of text that the terminal and the HTML page both show."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from visavis.evaluation.measures import Errors, Interval, Measures, Rate
from visavis.evaluation.score_set import ScoreSet

TOO_FEW = "too few trials"


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    systems: list[ScoreSet]
    measures: list[Measures]
    """One for each system, the main one last."""
    twins: list[tuple[ScoreSet, ScoreSet]] = field(default_factory=list)
    """Systems to plot against each other, on the same trials."""
    more_tables: list[TextTable] = field(default_factory=list)
    more_json: dict[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        """The main system's measures; with several systems, all of them under `systems` too."""
        each = [asdict(measures) for measures in self.measures]
        return {**each[-1], **({"systems": each} if len(each) > 1 else {}), **self.more_json}

    def tables(self) -> Iterator[TextTable]:
        main = self.measures[-1]
        unit = "trial" if main.people is None else "person"
        yield TextTable(
            "Trials",
            ["System", "Genuine", "Impostor", "People", "Failure to acquire", "Cllr", "Min Cllr"],
            [
                [
                    *(each.name, f"{each.genuine:,}", f"{each.impostors:,}", f"{each.people or 'not named'}"),
                    *(percent(each.failure_to_acquire), f"{each.cllr:.3f}", f"{each.min_cllr:.3f}"),
                ]
                for each in self.measures
            ],
            "Cllr takes scores as natural-log likelihood ratios; Min Cllr suits any score.",
        )
        yield TextTable(
            "Accuracy",
            ["System", "EER", *(f"GAR at FMR {point.fmr * 100:g}%" for point in main.at_fmr)],
            [
                [
                    each.name,
                    _estimate(each.eer if each.at_eer.hter is not None else None, each.eer_interval),
                    *(_estimate(point.gar, point.interval) for point in each.at_fmr),
                ]
                for each in self.measures
            ],
            f"In brackets: 95% intervals, resampled by {unit}. Trials with no score are left out.",
        )
        points = {"equal error": main.at_eer, "given threshold": main.at_threshold, "own decisions": main.decisions}
        yield _errors_table(f"Errors of {main.name}", "At", points)
        if main.groups:
            yield _errors_table(f"Errors of {main.name} by group", "Group", dict(main.groups))
        yield from self.more_tables


def percent(fraction: float | None) -> str:
    if fraction is None:
        return TOO_FEW
    return f"{fraction * 100:.2g}%" if 0 < fraction < 1e-3 else f"{fraction:.2%}"


def _estimate(value: float | None, interval: Interval | None) -> str:
    if value is None or interval is None:
        return percent(value)
    return f"{percent(value)} [{percent(interval[0])[:-1]}–{percent(interval[1])[:-1]}]"


def _counted(rate: Rate) -> str:
    return f"{_estimate(rate.value, rate.interval)} {rate.count:,}/{rate.trials:,}"


def _errors_table(title: str, first: str, points: dict[str, Errors | None]) -> TextTable:
    rows = [
        [
            name,
            "" if at.threshold is None else f"{at.threshold:.8g}",
            _counted(at.fmr),
            _counted(at.fnmr),
            percent(at.hter),
        ]
        for name, at in points.items()
        if at is not None
    ]
    return TextTable(title, [first, "Threshold", "FMR", "FNMR", "HTER"], rows)
