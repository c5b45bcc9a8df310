"""The figures of a report, as PNG."""

import io
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from visavis.evaluation.curve import Curve
from visavis.evaluation.report import Report
from visavis.evaluation.score_set import ScoreSet

_CLASSES = (("impostor", False, "#c8553d"), ("genuine", True, "#20639b"))
_DET_TICKS = np.array([1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5])
_STYLE = {"text.parse_math": False, "font.size": 9, "axes.grid": True, "grid.alpha": 0.25}
_SCATTER_POINTS = 3000


def figures(report: Report) -> list[tuple[str, bytes]]:
    """Each figure's caption and picture."""
    pictures = []
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks is in the caption too
        for caption, axes in _drawn(report):
            buffer = io.BytesIO()
            assert isinstance(axes.figure, Figure)
            axes.figure.savefig(buffer, format="png", dpi=160)
            pictures.append((caption, buffer.getvalue()))
    return pictures


def _drawn(report: Report) -> Iterator[tuple[str, Axes]]:
    systems = [system.scored() for system in report.systems]
    curves = {system.name: _thinned(Curve.of(system.scores, system.genuine)) for system in systems}
    least = 1 / max(np.count_nonzero(~system.genuine) for system in systems)
    yield "DET curve", _det(curves, least)
    yield "ROC curve", _roc(curves, least)
    for linear, kernel in report.twins:
        yield _scatter(linear, kernel)
    for system in reversed(systems):
        yield f"Scores of {system.name}", _histogram(system)


def _axes(x: str, y: str) -> Axes:
    return Figure(figsize=(5.2, 4), layout="constrained").add_subplot(xlabel=x, ylabel=y)


def _thinned(curve: Curve) -> Curve:
    levels = np.union1d(np.geomspace(1e-8, 1, 400), np.linspace(0, 1, 400))
    kept = np.union1d(np.searchsorted(-curve.fmr, -levels), np.searchsorted(curve.fnmr, levels))
    kept = np.clip(np.union1d(kept, kept - 1), 0, len(curve.fmr) - 1)
    return Curve(curve.thresholds[kept], curve.fmr[kept], curve.fnmr[kept])


def _lines(axes: Axes, names: Sequence[str], points: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
    colours = colormaps["tab10" if len(names) <= 11 else "tab20"]
    lines = [axes.plot(*line, color=colours(index % 20), linewidth=1)[0] for index, line in enumerate(points)]
    lines[-1].set(color="black", linewidth=1.8)
    axes.legend(lines, names, fontsize=7, ncols=1 + (len(names) > 8))


def _det(curves: dict[str, Curve], least: float) -> Axes:
    axes = _axes("False match rate (%)", "False non-match rate (%)")
    points = [tuple(ndtri(np.clip([curve.fmr, curve.fnmr], 1e-9, 1 - 1e-9))) for curve in curves.values()]
    _lines(axes, list(curves), points)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(_DET_TICKS), [f"{tick * 100:g}" for tick in _DET_TICKS])
    axes.set(xlim=ndtri([min(least, 0.01), 0.6]), ylim=ndtri([5e-4, 0.8]))
    return axes


def _roc(curves: dict[str, Curve], least: float) -> Axes:
    axes = _axes("False match rate (%)", "Genuine accept rate (%)")
    _lines(axes, list(curves), [(100 * curve.fmr, 100 * (1 - curve.fnmr)) for curve in curves.values()])
    axes.set(xscale="log", xlim=(100 * min(least, 0.1), 100), ylim=(0, 101))
    axes.xaxis.set_major_formatter("{x:g}")
    return axes


def _histogram(system: ScoreSet) -> Axes:
    axes = _axes("Score (higher is a better match)", "Share of the class (%)")
    edges = np.linspace(system.scores.min(), system.scores.max(), 61)
    for label, genuine, colour in _CLASSES:
        counts = np.histogram(system.scores[system.genuine == genuine], edges)[0]
        axes.stairs(100 * counts / counts.sum(), edges, fill=True, alpha=0.6, color=colour, label=label)
    axes.legend()
    return axes


def _scatter(first: ScoreSet, second: ScoreSet) -> tuple[str, Axes]:
    axes, correlations = _axes(first.name, second.name), []
    both = ~np.isnan(first.scores + second.scores)
    for label, genuine, colour in _CLASSES:
        x, y = (system.scores[both & (first.genuine == genuine)] for system in (first, second))
        varied = len(x) > 2 and np.ptp(x) > 0 and np.ptp(y) > 0
        correlations.append(f"{label} {np.corrcoef(x, y)[0, 1]:.2f}" if varied else f"{label} undefined")
        shown = np.random.default_rng(0).choice(len(x), min(len(x), _SCATTER_POINTS), replace=False)
        axes.scatter(x[shown], y[shown], s=5, alpha=0.5, color=colour, linewidths=0, label=label)
    axes.legend(markerscale=3)
    return f"{first.name} against {second.name}. Pearson correlation: {', '.join(correlations)}", axes
