"""Plays the demo's script against a real server."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from visavis.decision.results import Decision
from visavis.errors import ModelsMissingError
from visavis.models import locate_models
from visavis.world import World
from visavis_services.demo.script import Attempt, write_script
from visavis_services.serving.process import ServerProcess

_AT_ONCE = 4


def _choose(profile: str | None, models: Path | None) -> tuple[str, bool]:
    """The strongest profile and liveness that the model files allow."""
    if profile == "classical":
        return profile, False
    world = World.shipped("standard")
    try:
        locate_models(world, models, liveness=False)
    except ModelsMissingError as error:
        if profile:
            raise
        click.echo(f"Going on with the weaker classical profile, because {error}.")
        return "classical", False
    try:
        locate_models(world, models, liveness=True)
    except ModelsMissingError as error:
        click.echo(f"Going on without liveness, because {error}.")
        return "standard", False
    return "standard", True


def run_demo(profile: str | None, models: Path | None) -> bool:
    """Whether every impostor was kept out."""
    profile, liveness = _choose(profile, models)
    options = ["--profile", profile, "--liveness", "passive" if liveness else "off"]
    if models:
        options += ["--models", str(models)]
    with tempfile.TemporaryDirectory(prefix="visavis-") as folder, ThreadPoolExecutor(_AT_ONCE) as threads:
        click.echo("Starting the server: gRPC, Ray actors and a store, all on this machine and all temporary.")
        writing = threads.submit(write_script, Path(folder))
        with ServerProcess(Path(folder) / "data", *options) as server, server.client() as client:
            script, status = writing.result(), client.status()
            click.echo(f"Profile {status.profile}, false match rate {status.fmr:g}, {len(status.actors)} actors.")
            list(threads.map(client.enroll, script.enrolments, script.enrolments.values()))
            click.echo(
                f"Enrolled {len(script.enrolments)} people: ORL photos (AT&T Laboratories Cambridge) and a clip."
            )
            click.echo("The ORL feeds are composed from photos, so liveness is off for them.\n")

            def verify(attempt: Attempt) -> Decision:
                return client.verify(attempt.claim, *attempt.cameras, liveness=liveness and not attempt.composed)

            click.echo(_row("claim", "person", "feed", "truth", "decision"))
            accepted = []
            for attempt, decision in zip(script.attempts, threads.map(verify, script.attempts), strict=True):
                _print_attempt(attempt, decision)
                accepted += [attempt] if decision else []
    genuine = sum(attempt.genuine for attempt in script.attempts)
    right = sum(attempt.genuine for attempt in accepted)
    click.echo(f"\nAccepted {right} of {genuine} genuine attempts", nl=False)
    click.echo(f" and {len(accepted) - right} of {len(script.attempts) - genuine} impostors.")
    return len(accepted) == right


def _row(claim: str, person: str, feed: str, truth: str, decision: str) -> str:
    return f"{claim:10}{person:10}{feed:22}{truth:10}{decision}"


def _print_attempt(attempt: Attempt, decision: Decision) -> None:
    feed = f"{len(attempt.cameras)} composed cameras" if attempt.composed else "1 real clip"
    verdict = click.style(f"{decision.outcome:9}", fg="green" if bool(decision) == attempt.genuine else "red")
    details = f"{verdict} {decision.reason} after {decision.time:.2f} s, liveness {decision.liveness}"
    click.echo(_row(attempt.claim, attempt.person, feed, "genuine" if attempt.genuine else "impostor", details))
