"""`visavis fuse`."""

from pathlib import Path

import click

from visavis_services.cli import options, score_options
from visavis_services.cli.options import option

_LISTS = ("--train", "--test", "--distance")


class _ListOptions(click.Command):
    """Reads `--train a b` as `--train a --train b`, which is all that click takes."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        flag = None
        for word in args:
            if word.startswith("-"):
                flag = word.partition("=")[0]
            elif flag in _LISTS and spread[-1] != flag:
                spread.append(flag)
            spread.append(word)
        return super().parse_args(ctx, spread)


@click.command("fuse", cls=_ListOptions)
@option("--train", type=options.FILE, multiple=True, required=True, metavar="SCORES...", help="One file a matcher.")
@option("--test", type=options.FILE, multiple=True, required=True, metavar="SCORES...", help="In the same order.")
@option(
    "--method",
    metavar="NAME",
    help="monotone, sum, plr, plr-kde, svm, logistic, lr-svm, lr-svm-log or lr-svm-kde.  [default: monotone]",
)
@option("--output", type=options.OUTPUT_FILE, required=True, help="The fused scores of the test trials, as CSV.")
@option(
    "--distance",
    type=click.IntRange(1),
    multiple=True,
    metavar="N...",
    help="Which matchers, counted from 1, give distances.  [default: those whose training scores clearly show it]",
)
@score_options.missing
def command(
    train: tuple[Path, ...],
    test: tuple[Path, ...],
    method: str | None,
    output: Path,
    distance: tuple[int, ...],
    missing: float | None,
) -> None:
    """Learn to fuse several matchers' scores, and apply that to others.

    \b
    Examples:
      visavis fuse --train face-dev.csv voice-dev.csv --test face.csv voice.csv --output fused.csv
      visavis fuse --train a.txt b.txt --test c.txt d.txt --method sum --distance 2 --output fused.csv
    """
    from visavis.evaluation.fusing import fuse_files

    options.keep_inputs(output, train + test)
    distances = [number - 1 for number in distance]
    trials, weights = fuse_files(train, test, output, score_options.warn, method, distances, missing)
    for path, weight in zip(train, weights, strict=False):
        click.echo(f"weight {weight:.3f}  {path}", err=True)
    click.echo(f"wrote {trials:,} fused scores to {output}", err=True)
