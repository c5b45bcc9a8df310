from pathlib import Path

import click

from visavis_services.cli import options
from visavis_services.cli.progress import progress_bar
from visavis_services.cli.worlds import output, save_world


@click.command("train", short_help="Train a world on a data set.")
@click.argument("dataset", type=options.FILE_OR_FOLDER)
@output
@options.profile
@options.models
@options.option("--embedder", type=options.FILE, help="A 112x112 ArcFace-style ONNX model to use in place of SFace.")
@options.option("--family", type=click.Choice(["pca", "ica", "fda"]), default="fda", help="The subspace matchers.")
@options.option("--gaussians", type=click.IntRange(1, 16), default=1, help="Gaussians in the world GMM.")
@options.option("--seed", type=click.IntRange(0), default=0, help="Decides which people are held out.")
@options.option(
    "--margin",
    type=click.FloatRange(2),
    default=5,
    help="Aim this many times below the false match rate.  [default: 5]",
)
@options.option("--strictest-fmr", type=click.FloatRange(0, 0.2), default=0, help="Offer no stricter rate than this.")
def command(
    dataset: Path,
    output: Path,
    profile: str | None,
    models: Path | None,
    embedder: Path | None,
    family: str,
    gaussians: int,
    seed: int,
    margin: float,
    strictest_fmr: float,
) -> None:
    """Train a world on DATASET: a folder with a folder for each person, or a manifest.

    Half of the people train the matchers, and the others calibrate the decision.

    \b
    Examples:
      visavis train people/ --output site.world
      visavis train people.csv --embedder models/arcface.onnx --models models --output arcface.world
    """
    from visavis.datasets import read_dataset
    from visavis.training.calibrate import Caution
    from visavis.training.train import train_world

    options.keep_inputs(output, filter(None, [dataset, embedder]))
    world = train_world(
        read_dataset(dataset),
        profile=profile or "standard",
        models=models,
        embedder=embedder,
        family=family,
        gaussians=gaussians,
        seed=seed,
        caution=Caution(margin, strictest_fmr),
        track=progress_bar,
    )
    save_world(world, output)
    if embedder:
        click.echo(f"To use it, keep {embedder.name} in the folder that --models names.")
