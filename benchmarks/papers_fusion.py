"""The first paper's Table 2, and our default fusion against its targets."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.papers_data import development_people
from benchmarks.papers_page import p_value, percent, table
from visavis.evaluation.protocols.faces import Faces
from visavis.evaluation.protocols.fused import COMPARED, fused
from visavis.evaluation.protocols.summary import Summary, summarise
from visavis.evaluation.protocols.three_image import Draw, ThreeImage
from visavis.evaluation.protocols.trials import Split, Trials
from visavis.fusion.methods import DEFAULT_METHOD
from visavis.matchers.pyramid import LEVELS

COVARIATES = {"Expression": "london", "Illumination": "yaleb", "Pose": "pointing04", "Overall": None}
METHODS = (*COMPARED[:-1], "lr-svm-log", DEFAULT_METHOD)
MOST_PROBES = 40

# Vatsa et al., Table 2: linear, non-linear, sum rule, PLR, SVM, proposed. Percent at 0.01% FMR.
PAPER = {
    ("pca", "Expression"): (63.44, 73.35, 80.80, 91.34, 88.45, 96.37),
    ("pca", "Illumination"): (62.98, 72.92, 80.47, 90.95, 88.03, 95.29),
    ("pca", "Pose"): (61.36, 70.01, 78.62, 86.83, 85.98, 92.71),
    ("pca", "Overall"): (62.17, 72.36, 79.35, 89.21, 87.69, 94.02),
    ("ica", "Expression"): (65.53, 77.78, 84.92, 90.65, 91.17, 94.05),
    ("ica", "Illumination"): (63.01, 76.24, 83.10, 88.06, 88.99, 91.13),
    ("ica", "Pose"): (61.95, 75.30, 80.49, 87.24, 87.36, 89.94),
    ("ica", "Overall"): (63.21, 76.43, 83.41, 88.38, 89.32, 91.67),
    ("fda", "Expression"): (75.79, 79.61, 88.06, 91.57, 92.48, 96.91),
    ("fda", "Illumination"): (75.88, 79.93, 88.51, 91.13, 92.31, 97.06),
    ("fda", "Pose"): (71.04, 75.87, 83.94, 86.69, 89.05, 93.42),
    ("fda", "Overall"): (74.80, 78.59, 86.77, 89.01, 91.26, 95.71),
}

Results = dict[tuple[str, str], dict[str, Summary]]


def fusion_tables(faces: Faces, splits: int, development: bool) -> dict[str, str]:
    rng, protocol = np.random.default_rng(0), ThreeImage(faces)
    london = [sample for sample in faces.population.samples if sample.labels["set"] == "london"]
    untested = None if development else development_people(london)
    fmr = 1e-2 if development else 1e-3  # the development people are too few for the stricter rate
    draws = [Draw.of(faces.population, rng, untested, MOST_PROBES) for _ in range(splits)]
    results: Results = {}
    strict: Results = {}
    sizes, correlations = {}, []
    for family in ("pca", "ica", "fda"):
        parts = defaultdict(list)
        for draw in draws:
            split = protocol.split(draw, family, rng)
            for covariate, name in COVARIATES.items():
                parts[covariate].append(fused(_within(split, name), METHODS))
        for covariate, each in parts.items():
            results[family, covariate], sizes[covariate] = summarise(each, fmr), _size(each[0].test)
        strict[family, "Overall"] = summarise(parts["Overall"], fmr / 10)
        correlations.append([family.upper(), *_correlations(parts["Overall"][0].test, family)])
    return {
        "sizes": table(["Covariate", "People", "Genuine", "Impostor"], [[name, *row] for name, row in sizes.items()]),
        "table-2": _table_2(results),
        "strict": _table_2(strict),
        "targets": table(
            [
                "Family",
                "Covariate",
                "Default",
                "Best matcher",
                "Lead",
                "p",
                "Best baseline",
                "Lead",
                "p",
                "Fewer misses",
            ],
            [_against_the_best(*key, summaries) for key, summaries in results.items()],
        ),
        "correlations": table(["Family", "128x96", "64x48", "32x24"], correlations),
    }


def _within(split: Split, name: str | None) -> Split:
    assert split.development
    return Split(split.test.labelled("set", name), split.development.labelled("set", name)) if name else split


def _size(trials: Trials) -> list[str]:
    counts = len(set(trials.population.people[trials.probes])), trials.genuine.sum(), (~trials.genuine).sum()
    return [f"{count:,}" for count in counts]


def _correlations(trials: Trials, family: str) -> Iterator[str]:
    for level in LEVELS:
        twins = np.array([trials.scores[f"{family}_{level}"], trials.scores[f"k{family}_{level}"]])
        scored = ~np.isnan(twins[0])
        yield " / ".join(
            f"{np.corrcoef(twins[:, scored & kind])[0, 1]:.2f}" for kind in (trials.genuine, ~trials.genuine)
        )


def _gar(summary: Summary) -> float:
    return summary.gar.mean if summary.gar else np.nan


def _best(summaries: dict[str, Summary], names: list[str]) -> str:
    return max(names, key=lambda name: _gar(summaries[name]))


def _table_2(results: Results) -> str:
    rows = []
    for (family, covariate), summaries in results.items():
        singles = [_best(summaries, [f"{kind}{family}_{level}" for level in LEVELS]) for kind in ("", "k")]
        beside = zip([*singles, "sum", "plr", "svm", "lr-svm"], PAPER[family, covariate], strict=True)
        cells = [f"{percent(summaries[name].gar)} ({printed:.1f})" for name, printed in beside]
        ours = [percent(summaries[name].gar) for name in ("lr-svm-log", "logistic", DEFAULT_METHOD)]
        rows.append([family.upper(), covariate, *cells, *ours])
    columns = ["Linear", "Kernel", "Sum rule", "PLR", "SVM", "LR-SVM", "LR-SVM, log", "Logistic", "Default"]
    return table(["Family", "Covariate", *columns], rows)


def _against_the_best(family: str, covariate: str, summaries: dict[str, Summary]) -> list[str]:
    default = summaries[DEFAULT_METHOD]
    single = _best(summaries, [name for name in summaries if name not in METHODS])
    row = [family.upper(), covariate, percent(default.gar, spread=True)]
    for name in (single, _best(summaries, list(METHODS[:-1]))):
        lead = 100 * (_gar(default) - _gar(summaries[name]))
        shown = f"**{lead:+.1f}**" if lead < -1 else f"{lead:+.1f}"
        row += [f"{percent(summaries[name].gar)} `{name}`", shown, p_value(summaries[name].p_value)]
    misses = 1 - _gar(summaries[single])
    return [*row, f"{1 - (1 - _gar(default)) / misses:.0%}" if misses else ""]
