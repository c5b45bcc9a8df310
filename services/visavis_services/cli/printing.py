"""Decisions and events as the commands print them, and the exit status that goes with each."""

import dataclasses
import json
from typing import NoReturn

import click

from visavis.decision.results import Decision, Event, Outcome, Reason

EXIT_STATUS = {Outcome.ACCEPT: 0, Outcome.REJECT: 1, Outcome.UNDECIDED: 3}
_COLOURS = {Outcome.ACCEPT: "green", Outcome.REJECT: "red", Outcome.UNDECIDED: "yellow"}
_EXPLANATIONS = {
    Reason.MATCH: "the faces match",
    Reason.NO_MATCH: "the faces do not match",
    Reason.SPOOF: "this looks like a picture of a face, not a live person",
    Reason.NO_FACE: "no face was found; use a source that shows the person",
    Reason.POOR_QUALITY: "no frame was good enough; use a larger, sharper, well-lit view of the face",
    Reason.SEVERAL_FACES: "several people are in view; show one at a time",
    Reason.CAMERAS_DISAGREE: "the cameras show different people; point them all at one",
    Reason.TOO_FEW_FRAMES: "the video has too few distinct frames; send a longer one",
    Reason.CAMERA_MISSING: "a camera sent nothing usable; check it or leave it out",
    Reason.GREYSCALE: "liveness cannot be checked without colour; use a colour camera or --liveness off",
}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=str))


def print_event(event: Event, as_json: bool) -> None:
    if as_json:
        print_json({"time": event.time, "event": event.kind, "camera": event.camera})
    else:
        click.echo(f"{event.time:8.2f} s  {event.kind}  {event.camera}".rstrip())


def print_decision(decision: Decision, as_json: bool) -> None:
    if as_json:
        print_json(dataclasses.asdict(decision))
        return
    outcome = click.style(decision.outcome, fg=_COLOURS[decision.outcome], bold=True)
    click.echo(f"{outcome}: {_EXPLANATIONS[decision.reason]}")
    facts = [f"after {decision.time:.2f} s", f"false match rate {decision.fmr:g}", f"liveness {decision.liveness}"]
    if decision.scores:
        facts.append(f"score {decision.scores.fused:.2f}, threshold {decision.scores.threshold:.2f}")
    click.echo(f"  {'; '.join(facts)}")
    for report in decision.cameras:
        facts = [f"{report.frames} usable frame{'s' * (report.frames != 1)}", f"{report.share:.0%} of the evidence"]
        if report.corrupt:
            facts.append(f"{report.corrupt} corrupt")
        if report.hint:
            facts.append(report.hint.advice)
        click.echo(f"  {report.camera}: {'; '.join(facts)}")


def exit_with(decision: Decision, as_json: bool) -> NoReturn:
    """Prints the decision and ends the command with its exit status."""
    print_decision(decision, as_json)
    raise click.exceptions.Exit(EXIT_STATUS[decision.outcome])
