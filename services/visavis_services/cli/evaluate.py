"""`visavis evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from visavis.evaluation.protocols.options import PROTOCOLS, SYSTEMS, ProtocolOptions
from visavis_services.cli import options, score_options
from visavis_services.cli.options import option
from visavis_services.cli.progress import progress_bar
from visavis_services.cli.score_options import warn

if TYPE_CHECKING:
    from visavis.evaluation.report import Report

_FOR_SCORES = ("distance", "missing", "threshold", "dev")


@click.command("evaluate")
@click.argument("inputs", metavar="DATASET|SCORES...", nargs=-1, required=True, type=options.FILE_OR_FOLDER)
@option("--report", "folder", type=options.FOLDER, help="Also write DIRECTORY/index.html, with curves and histograms.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object, with rates as fractions.")
@option("--fmr", type=click.FloatRange(0, 1, True, True), metavar="RATE", help="A false match rate to measure at.")
@option("--covariate", metavar="COLUMN", help="Also give rates for each value in this column.")
@option("--seed", type=click.IntRange(0), default=0, help="For splits and resampling.  [default: 0]")
@option("--distance", is_flag=True, help="Scores: lower is a better match.")
@score_options.missing
@option("--threshold", type=float, help="Scores: also count the errors at this threshold.")
@option("--dev", type=options.FILE, help="Scores: take that threshold from this file, at --fmr or else its EER.")
@option("--protocol", type=click.Choice(PROTOCOLS), help="Data set: how to split it.  [default: people]")
@option("--system", type=click.Choice(SYSTEMS), help="Data set: a trained world, or the papers' matchers trained anew.")
@option("--splits", type=int, help="Data set: how many random splits.  [default: 20 for three-image, else 1]")
@option("--pairs", type=options.FILE, help="Data set: a list in the form of LFW's pairs.txt.")
@options.together(options.profile, options.world, options.models)
@option("--liveness", type=click.Choice(["passive", "off"]), help="Product: check for printed photos.  [default: off]")
@option("--family", metavar="pca|ica|fda", help="Papers: the subspace family.  [default: fda]")
@option("--gaussians", type=click.IntRange(1), help="Papers: Gaussians in the world model.  [default: 1]")
@option("--cropped", is_flag=True, help="Papers: the pictures are aligned faces already.")
@option("--no-rotate", is_flag=True, help="Papers: leave out rotation normalisation.")
@option("--no-equalise", is_flag=True, help="Papers: leave out histogram normalisation.")
def command(inputs: tuple[Path, ...], folder: Path | None, as_json: bool, **settings: Any) -> None:
    """Measure error rates, from score files or on a data set.

    A data set is a folder of people or a manifest. Score files are bob's, labelled matrices or the output of `score`
    and `fuse`; several are shown side by side.

    \b
    Examples:
      visavis evaluate scores.csv --report report/
      visavis evaluate eval.txt --dev dev.txt --fmr 1e-3 --json
      visavis evaluate people/
      visavis evaluate people.csv --protocol three-image --covariate lighting
    """
    from visavis.evaluation.score_layouts import is_manifest

    shared = {name: settings.pop(name) for name in ("fmr", "covariate", "seed")}
    for_scores = {name: settings.pop(name) for name in _FOR_SCORES}
    dataset = any(path.is_dir() or is_manifest(path) for path in inputs)
    if dataset and len(inputs) > 1:
        raise click.UsageError("give one data set, or any number of score files")
    for name in for_scores if dataset else settings:
        if click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            kind = "a data set" if dataset else "a score file"
            raise click.UsageError(f"--{name.replace('_', '-')} does not apply to {kind}; leave it out")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)  # before the long work
    report = _of_dataset(inputs[0], settings | shared) if dataset else _of_scores(inputs, for_scores | shared)
    if as_json:
        click.echo(json.dumps(report.as_json()))
    else:
        _print_tables(report)
    if folder:
        from visavis.evaluation.page import write_page

        click.echo(f"wrote {write_page(report, folder)}", err=True)


def _of_scores(paths: tuple[Path, ...], given: dict[str, Any]) -> "Report":
    from visavis.evaluation.reporting import report_files
    from visavis.evaluation.score_files import Reading

    return report_files(
        paths,
        Reading(given["distance"], given["missing"]),
        warn,
        fmr=given["fmr"],
        threshold=given["threshold"],
        development=given["dev"],
        group_by=given["covariate"],
        seed=given["seed"],
    )


def _of_dataset(dataset: Path, given: dict[str, Any]) -> "Report":
    from visavis.evaluation.protocols.run import run_protocol
    from visavis.evaluation.reporting import report_protocol
    from visavis.tables import column_name

    given |= {
        "protocol": given["protocol"] or ("pairs" if given["pairs"] else None),
        "covariate": given["covariate"] and column_name(given["covariate"]),
        "liveness": given["liveness"] == "passive",
        "rotate": not given.pop("no_rotate"),
        "equalise": not given.pop("no_equalise"),
    }
    chosen = ProtocolOptions(**{name: value for name, value in given.items() if value is not None})
    result = run_protocol(dataset, chosen, progress_bar, warn)
    return report_protocol(f"{dataset.resolve().name} ({chosen.protocol})", result, chosen.covariate, chosen.seed)


def _print_tables(report: "Report") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200

    def shown(text: str) -> str:
        return text if text.isprintable() else repr(text)

    for table in report.tables():
        columns = (
            Column(name, justify="right" if at else "left", overflow="fold") for at, name in enumerate(table.header)
        )
        drawn = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in table.rows:
            drawn.add_row(*map(shown, row))
        console.print(shown(table.title), style="bold")
        console.print(drawn)
        console.print(f"{table.note}\n" if table.note else "", style="dim")
