"""Options that several commands share."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

DEFAULT_ADDRESS = "127.0.0.1:50051"
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def option(flag: str, *names: str, **settings: Any) -> Callable[[Function], Function]:
    """`click.option`, with `--some-name` also read from `VISAVIS_SOME_NAME`."""
    variable = "VISAVIS_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, **settings)


def together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    """Several options as one decorator, listed in the order given."""

    def decorate(function: Function) -> Function:
        for apply in reversed(options):
            function = apply(function)
        return function

    return decorate


def keep_inputs(output: Path | None, inputs: Iterable[Path | str]) -> None:
    """Refuses an output that would replace a file which the command reads."""
    if output and output.exists() and any(os.path.exists(each) and output.samefile(each) for each in inputs):  # noqa: PTH110 (Path.exists raises on a long URL)
        raise click.UsageError(f"{output} is one of the inputs; write the output elsewhere")


as_json = option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
data_dir = option(
    "--data-dir",
    type=FOLDER,
    default=lambda: platformdirs.user_data_path("visavis"),
    help="The server's data folder.  [default: the user data folder]",
)
profile = option(
    "--profile", type=click.Choice(["standard", "classical"]), help="Which shipped world to use.  [default: standard]"
)
world = option("--world", type=FILE, help="A world file from `visavis train` or `visavis calibrate`.")
models = option("--models", type=FOLDER, help="A folder with the model files.  [default: download and cache them]")
fmr = option(
    "--fmr",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="RATE",
    help="False match rate for each verification.  [default: 1e-4, or the strictest that a classical world supports]",
)
liveness = option(
    "--liveness",
    type=click.Choice(["passive", "off"]),
    callback=lambda _context, _parameter, value: None if value is None else value == "passive",
    help="Whether to check for a printed photo.  [default: passive; off for the classical profile]",
)
matching = together(profile, world, models, fmr, liveness)
