from pathlib import Path

import click

from visavis_services.cli import options
from visavis_services.cli.progress import progress_bar


@click.command("score", short_help="Score every probe against every reference.")
@options.option("--references", type=options.FILE_OR_FOLDER, required=True, help="A manifest of the people to enrol.")
@options.option("--probes", type=options.FILE_OR_FOLDER, required=True, help="A manifest of the attempts.")
@options.option("--output", type=options.OUTPUT_FILE, required=True, help="The CSV file to write.")
@options.matching
def command(
    references: Path,
    probes: Path,
    output: Path,
    profile: str | None,
    world: Path | None,
    models: Path | None,
    fmr: float | None,
    liveness: bool | None,
) -> None:
    """Score every probe against every reference, and say what the server would decide. Needs no server.

    A manifest has the columns subject, sample and path. Rows that share subject and sample are the cameras of one
    sample, and a reference subject's rows are pooled into one template.

    \b
    Example:
      visavis score --references enrolled.csv --probes attempts.csv --liveness off --output scores.csv
    """
    from visavis.datasets import read_dataset
    from visavis.engine import Engine
    from visavis.scoring import COLUMNS, score_all
    from visavis.tables import write_table

    options.keep_inputs(output, [references, probes])
    enrolled, attempts = read_dataset(references), read_dataset(probes)
    engine = Engine.load(profile, world, models, fmr, liveness)
    rows = score_all(engine, enrolled, attempts, progress_bar, lambda line: click.echo(f"warning: {line}", err=True))
    write_table(output, COLUMNS, rows)
