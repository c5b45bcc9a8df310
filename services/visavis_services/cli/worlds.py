"""What `train` and `calibrate` share: writing a world, and saying what it supports."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from visavis.drafts import drafted
from visavis_services.cli import options

if TYPE_CHECKING:
    from visavis.world import World


def _make_folder(_context: click.Context, _parameter: click.Parameter, path: Path) -> Path:
    """Before the work, so that an hour's training is not lost to a bad path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


output = options.option(
    "--output", type=options.OUTPUT_FILE, required=True, callback=_make_folder, help="The world file to write."
)


def save_world(world: "World", path: Path) -> None:
    with drafted(path) as draft:
        draft.write_bytes(world.to_bytes())
    calibration = world.card["calibration"]
    click.echo(f"Wrote {path}: {world.profile} world {world.id}.")
    click.echo(f"Its trials support false match rates down to {world.strictest_fmr:g}.")
    if world.embedder and world.usual_fmr == world.strictest_fmr:
        click.echo(f"Serve it with --fmr {world.strictest_fmr:g}; a stricter rate takes more people.")
    for name, counts in calibration["sets"].items():
        click.echo(
            f"At {calibration['fmr']:g}, on the calibration people{name and ' of ' + name}: "
            f"{counts['misses']} of {counts['genuine']} genuine attempts missed, "
            f"{counts['false_matches']} of {counts['impostor']} impostor attempts accepted."
        )
