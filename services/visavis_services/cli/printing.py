"""Decisions and events as the commands print them, and the exit status that goes with each."""

import dataclasses
import json
from datetime import datetime
from typing import NoReturn

import click

from visavis.decision.results import Decision, Event, Outcome
from visavis_services.explanations import EXPLANATIONS

EXIT_STATUS = {Outcome.ACCEPT: 0, Outcome.REJECT: 1, Outcome.UNDECIDED: 3}
_COLOURS = {Outcome.ACCEPT: "green", Outcome.REJECT: "red", Outcome.UNDECIDED: "yellow"}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=datetime.isoformat))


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
    click.echo(f"{outcome}: {EXPLANATIONS[decision.reason]}")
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
