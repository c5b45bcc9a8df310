from pathlib import Path

import click

from visavis_services.cli import options
from visavis_services.cli.progress import progress_bar
from visavis_services.cli.worlds import output, save_world


@click.command("calibrate", short_help="Refit fusion and thresholds on a site's own people.")
@click.argument("dataset", type=options.FILE_OR_FOLDER)
@output
@options.profile
@options.world
@options.models
def command(dataset: Path, output: Path, profile: str | None, world: Path | None, models: Path | None) -> None:
    """Refit a world's fusion and thresholds on DATASET: a folder with a folder for each person, or a manifest.

    Templates enrolled with the world stay valid. A false match rate of 1e-3 takes about 80 people, and 1e-4 about 250.

    \b
    Example:
      visavis calibrate staff/ --output site.world
      visavis serve --world site.world --fmr 1e-3
    """
    from visavis.datasets import read_dataset
    from visavis.models import locate_models
    from visavis.training.calibrate import calibrate
    from visavis.world import choose_world

    options.keep_inputs(output, [dataset])
    base = choose_world(profile, world)
    files = locate_models(base, models, liveness=False)
    save_world(calibrate(base, files, read_dataset(dataset), progress_bar), output)
