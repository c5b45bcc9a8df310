"""The second paper's comparison, and the next steps that its authors name."""

from pathlib import Path

import numpy as np

from benchmarks import papers_data
from benchmarks.papers_page import p_value, percent, table
from visavis.datasets import Sample
from visavis.evaluation.protocols.faces import Faces, Unrotated
from visavis.evaluation.protocols.summary import summarise
from visavis.evaluation.protocols.two_groups import compare_methods, draw_groups
from visavis.faces.finders import Finder

# Rotation normalisation, histogram normalisation, Gaussians. The first is the paper's.
SETTINGS = ((False, False, 2), (False, True, 2), (True, False, 2), (True, True, 2), (True, True, 1), (True, True, 4))
_NORMALISATION = {(False, False): "none", (False, True): "histogram", (True, False): "rotation", (True, True): "both"}
_SYSTEMS = {
    "five_frames": "Five frames",
    "gmm_ratio": "GMM ratio",
    "gmm_distance": "Equation 5",
    "gmm_svm_1_model": "SVM, 1 model",
    "gmm_svm": "SVM, 4",
    "gmm_svm_8_models": "SVM, 8",
}


def video_tables(data: Path, finder: Finder, splits: int) -> dict[str, str]:
    def read(samples: list[Sample]) -> dict[bool, Faces]:
        return {True: papers_data.videos(samples, finder), False: papers_data.videos(samples, Unrotated(finder))}

    sweeps = read(papers_data.pointing_videos(data))
    sets = {
        "Pointing'04, series": ({rotate: papers_data.by_session(faces) for rotate, faces in sweeps.items()}, splits),
        "Pointing'04, sweeps": (sweeps, splits),
        "Essex": (read(papers_data.essex_videos(data)), splits // 4),
    }
    rows = [["BANCA, in the paper", "none", "2", "34", "29", "", "25.5", "", "", "+3.5", ""]]
    for name, (faces, count) in sets.items():
        for rotate, equalise, gaussians in SETTINGS:
            cells = _compared(faces[rotate], count, gaussians, equalise)
            rows.append([name, _NORMALISATION[rotate, equalise], str(gaussians), *cells])
    columns = ["Data", "Normalisation", "Gaussians", *_SYSTEMS.values(), "Gain, 1 / 4 / 8", "p, 4"]
    return {"video": table(columns, rows)}


def _compared(faces: Faces, splits: int, gaussians: int, equalise: bool) -> list[str]:
    rng = np.random.default_rng(0)
    groupings = [draw_groups(faces.population, rng) for _ in range(splits)]
    summaries = summarise([compare_methods(faces, groups, rng, gaussians, equalise) for groups in groupings], 1e-3)
    ratio, *svms = (summaries[name].eer for name in _SYSTEMS if name.startswith(("gmm_ratio", "gmm_svm")))
    served = summaries["gmm_svm"].eer
    assert ratio and served
    gains = " / ".join(f"{100 * (ratio.mean - svm.mean):+.1f}" for svm in svms if svm)
    return [*(percent(summaries[name].eer) for name in _SYSTEMS), gains, p_value(ratio.p_value(served))]
