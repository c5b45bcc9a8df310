"""Every probe of a data set against every reference."""

from collections.abc import Callable, Iterator, Sequence

from visavis.datasets import Sample, by_person
from visavis.decision.attempt import References
from visavis.decision.results import Outcome
from visavis.engine import Engine
from visavis.errors import BadInputError, EnrolmentError
from visavis.progress import Track, silently
from visavis.template import Template

COLUMNS = ("bio_ref_subject_id", "probe_subject_id", "probe_key", "score", "outcome")

Row = tuple[str, str, str, float | None, Outcome]


def score_all(
    engine: Engine,
    references: Sequence[Sample],
    probes: Sequence[Sample],
    track: Track = silently,
    warn: Callable[[str], object] = lambda _: None,
) -> Iterator[Row]:
    """Rows in the order of `COLUMNS`. A sample that cannot be used is reported to `warn` and is `undecided`."""
    albums = by_person(references)
    templates: dict[str, Template] = {}
    refused = set()
    for subject in track(list(albums), "Enrolling"):
        cameras = [path for sample in albums[subject] for path in sample.paths]
        # A picture with two faces still has a score, from its main one. The server would not have enrolled it.
        for tolerant in (False, True):
            try:
                templates[subject] = engine.enroll(*cameras, tolerant=tolerant)
                break
            except (EnrolmentError, BadInputError) as error:
                if not tolerant:
                    warn(f"reference {subject!r}: {error}")
                refused.add(subject)
    stacked = References.of(engine.world, list(templates.values())) if templates else ()
    for probe in track(probes, "Scoring"):
        try:
            scores, outcomes = engine.score(stacked, *probe.paths)
            results = dict(zip(templates, zip(scores.tolist(), outcomes, strict=True), strict=True))
        except BadInputError as error:
            warn(f"probe {probe.name!r} of {probe.subject!r}: {error}")
            results = {}
        for subject in albums:
            score, outcome = results.get(subject, (None, Outcome.UNDECIDED))
            yield subject, probe.subject, probe.name, score, Outcome.UNDECIDED if subject in refused else outcome
