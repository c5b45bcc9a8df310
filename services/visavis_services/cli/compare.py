from pathlib import Path

import click

from visavis_services.cli import options
from visavis_services.cli.printing import exit_with


@click.command("compare", short_help="Tell whether two photos or clips show one person.")
@click.argument("reference", metavar="SOURCE")
@click.argument("probe", metavar="SOURCE")
@options.matching
@options.as_json
def command(
    reference: str,
    probe: str,
    profile: str | None,
    world: Path | None,
    models: Path | None,
    fmr: float | None,
    liveness: bool | None,
    as_json: bool,
) -> None:
    """Tell whether two sources show one person. Needs no server, stores nothing, and never checks liveness.

    \b
    Example:
      visavis compare passport.jpg selfie.mp4 --json
    """
    from visavis.engine import Engine

    exit_with(Engine.load(profile, world, models, fmr, liveness=False).compare(reference, probe), as_json)
