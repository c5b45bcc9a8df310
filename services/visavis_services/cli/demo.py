from pathlib import Path

import click

from visavis_services.cli import options


@click.command("demo", short_help="See it work: a real server, real people, genuine and impostor attempts.")
@options.profile
@options.models
def command(profile: str | None, models: Path | None) -> None:
    """Start a temporary server, enrol eleven people, and try genuine and impostor attempts from several cameras.

    Without the model files it goes on with the classical profile, and says so.

    \b
    Example:
      visavis demo --profile classical
    """
    from visavis_services.demo.run import run_demo

    if not run_demo(profile, models):
        raise click.ClickException("an impostor was accepted; please report this")
