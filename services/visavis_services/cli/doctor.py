"""`visavis doctor`"""

from pathlib import Path
from typing import Any

import click

from visavis.errors import VisavisError
from visavis_services.cli import client_options, options, store_options

_COLOURS = {"ok": "green", "note": "yellow", "FAILED": "red"}


@click.command("doctor")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.matching
@options.option("--cameras", type=options.FILE, help="The cameras file to try.")
@store_options.database_url
@store_options.sealing_key_file
@options.option("--redis-url", metavar="URL", help="The template cache to try.")
@client_options.connection
def command(
    sources: tuple[str, ...],
    profile: str | None,
    world: Path | None,
    models: Path | None,
    fmr: float | None,
    liveness: bool | None,
    cameras: Path | None,
    database_url: str | None,
    sealing_key_file: Path | None,
    redis_url: str | None,
    **connection: Any,
) -> None:
    """Check the models, the store, the cache, the server and cameras.

    Give it the options that you give to `serve`, and any SOURCE to try. The exit status is 2 if a check fails.

    \b
    Examples:
      visavis doctor
      visavis doctor 0
      visavis doctor --models models/ --cameras cameras.csv
    """
    import platformdirs

    from visavis_services import diagnosis

    data_dir = connection["data_dir"] or platformdirs.user_data_path("visavis")
    with client_options.connect(connection) as client:
        findings = [
            diagnosis.check_models(profile, world, models, fmr, liveness),
            diagnosis.check_store(data_dir, database_url, sealing_key_file),
            diagnosis.check_cache(redis_url),
            diagnosis.check_server(client, expected=bool(connection["server"])),
            *diagnosis.check_cameras(cameras, sources),
        ]
    for finding in findings:
        verdict = click.style(f"{finding.verdict:6}", fg=_COLOURS[finding.verdict])
        click.echo(f"{verdict}  {finding.part:6}  {finding.text}")
    if any(finding.verdict == "FAILED" for finding in findings):
        raise VisavisError("a check failed; its line above gives the remedy")
