"""What `evaluate` and `fuse` share."""

import click

from visavis_services.cli import options


def _marker(_context: click.Context, _parameter: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else float("nan" if text.lower() == "none" else text)
    except ValueError:
        raise click.BadParameter("give a number, or none") from None


missing = options.option(
    "--missing",
    metavar="VALUE|none",
    callback=_marker,
    help="The score that marks a failed comparison, besides nan and an empty cell.  [default: -1, with a warning, if "
    "no other score is negative]",
)


def warn(text: str) -> None:
    click.echo(f"warning: {text}", err=True)
