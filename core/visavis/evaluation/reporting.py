"""Reports of score files and of protocol runs."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from visavis.errors import BadInputError
from visavis.evaluation.joining import joined
from visavis.evaluation.measures import FMRS, Errors, Measures, measure
from visavis.evaluation.report import TOO_FEW, Report, TextTable, percent
from visavis.evaluation.score_files import Reading, read_scores
from visavis.evaluation.score_set import PROBE, REFERENCE, ScoreSet
from visavis.tables import column_name

if TYPE_CHECKING:  # the protocols load the whole engine
    from visavis.evaluation.protocols.run import ProtocolResult
    from visavis.evaluation.protocols.summary import Spread, Summary


def report_files(
    paths: Sequence[Path],
    reading: Reading,
    warn: Callable[[str], object],
    *,
    fmr: float | None = None,
    threshold: float | None = None,
    development: Path | None = None,
    group_by: str | None = None,
    seed: int = 0,
) -> Report:
    """The errors are also given at `threshold`, or at the one that `development` has for `fmr` or else its EER."""
    if (threshold is not None or development) and len(paths) > 1:
        raise BadInputError("a threshold belongs to one matcher; evaluate one score file at a time with it")
    if threshold is not None and (development or not np.isfinite(threshold)):
        raise BadInputError("give either a threshold, as a finite number, or a development file to take it from")
    if development:
        threshold = _threshold_of(read_scores(development, replace(reading, keys=False), warn), fmr)
    elif threshold is not None and reading.distance:
        threshold = -threshold
    group_by = group_by and column_name(group_by)
    reading = replace(reading, extra=[group_by] if group_by else [], keys=len(paths) == 2)
    systems = [read_scores(path, reading, warn) for path in paths]
    for system in systems:
        system.require_measurable()
    if len({path.name for path in paths}) == len(paths):
        systems = [replace(system, name=path.name) for system, path in zip(systems, paths, strict=True)]
    measures = [measure(each, np.random.default_rng(seed), _fmrs(fmr), threshold, group_by) for each in systems]
    for each in measures:
        if each.eer_interval[0] > 0.5:
            warn(f"{each.name}: impostors score better than genuine trials; check whether --distance applies")
    if reading.distance:
        measures = list(map(_as_distances, measures))
    return Report(", ".join(each.name for each in systems), systems, measures, _paired(systems))


def _fmrs(asked: float | None) -> list[float]:
    return sorted({*FMRS, asked or FMRS[0]}, reverse=True)


def _threshold_of(development: ScoreSet, fmr: float | None) -> float | None:
    found = measure(development, np.random.default_rng(0), [fmr] if fmr else [])
    if fmr and found.at_fmr[0].threshold is None:
        raise BadInputError(f"{development.name} has {TOO_FEW} to set a threshold for {fmr:g}; give a looser --fmr")
    return found.at_fmr[0].threshold if fmr else found.at_eer.threshold


def _as_distances(found: Measures) -> Measures:
    """Thresholds in the file's own units."""

    def negated(errors: Errors) -> Errors:
        return replace(errors, threshold=errors.threshold and -errors.threshold)

    return replace(
        found,
        at_eer=negated(found.at_eer),
        at_fmr=tuple(replace(point, threshold=point.threshold and -point.threshold) for point in found.at_fmr),
        at_threshold=found.at_threshold and negated(found.at_threshold),
        groups={name: negated(errors) for name, errors in found.groups.items()},
    )


def _paired(systems: list[ScoreSet]) -> list[tuple[ScoreSet, ScoreSet]]:
    """Two files of the same trials are plotted against each other."""
    if len(systems) != 2:
        return []
    try:
        trials, scores = joined(systems, lambda _: None)
    except BadInputError:
        return []
    return [
        (
            ScoreSet(systems[0].name, scores[:, 0], trials.genuine),
            ScoreSet(systems[1].name, scores[:, 1], trials.genuine),
        )
    ]


def report_protocol(title: str, result: "ProtocolResult", covariate: str | None = None, seed: int = 0) -> Report:
    trials = result.trials
    subjects = pd.Categorical([sample.subject for sample in trials.population.samples])
    columns = {REFERENCE: subjects[trials.references], PROBE: subjects[trials.probes]}
    if covariate:
        columns[covariate] = pd.Categorical(trials.population.labels(covariate))[trials.probes]
    *_, main = trials.scores
    systems = {
        name: ScoreSet(name, scores, trials.genuine, columns, trials.accepted if name == main else None)
        for name, scores in trials.scores.items()
    }
    # A baseline may collapse to one value; that is a result, which the table over the splits shows.
    systems = {name: each for name, each in systems.items() if name == main or len(np.unique(each.scored().scores)) > 1}
    measures = [
        measure(each, np.random.default_rng(seed), _fmrs(result.fmr), group_by=covariate if name == main else None)
        for name, each in systems.items()
    ]
    parts = {"all probes": result.summaries} | {f"{covariate} = {value}": by for value, by in result.covariates.items()}
    return Report(
        title,
        list(systems.values()),
        measures,
        [(each, systems[f"k{name}"]) for name, each in systems.items() if f"k{name}" in systems],
        [_splits_table(name, summaries, result) for name, summaries in parts.items()],
        {
            "splits": result.splits,
            "fmr": result.fmr,
            "summaries": {name: asdict(summary) for name, summary in result.summaries.items()},
            "covariates": {
                value: {name: asdict(summary) for name, summary in summaries.items()}
                for value, summaries in result.covariates.items()
            },
        },
    )


def _splits_table(part: str, summaries: "dict[str, Summary]", result: "ProtocolResult") -> TextTable:
    def spread(rate: "Spread | None") -> str:
        if rate is None or rate.deviation is None:
            return percent(rate.mean if rate else None)
        return f"{percent(rate.mean)} ± {rate.deviation * 100:.2f}"

    rates = {"EER": "eer", f"GAR at FMR {result.fmr * 100:g}%": "gar"}
    for label in ("HTER", "FMR", "FNMR"):
        if any(getattr(summary, label.lower()) for summary in summaries.values()):
            rates[label] = label.lower()
    several = result.splits > 1
    rows = [
        [name, *(spread(getattr(summary, rate)) for rate in rates.values())]
        + ["" if summary.p_value is None else f"{summary.p_value:.2g}"] * several
        for name, summary in summaries.items()
    ]
    note = "Mean ± standard deviation. p: paired t-test against the last system." * several
    return TextTable(
        f"Over {result.splits} split{'s' * several}, {part}", ["System", *rates, *["p"] * several], rows, note
    )
