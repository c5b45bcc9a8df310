"""`visavis backup`"""

from pathlib import Path
from typing import Any

import click

from visavis.errors import AlreadyExistsError
from visavis_services.cli import options, store_options


@click.command("backup")
@click.argument("file", type=options.OUTPUT_FILE)
@store_options.store
def command(file: Path, **store: Any) -> None:
    """Copy the store into a new FILE, while the server runs.

    The file holds the sealed templates, their world, the API keys' hashes and the audit log. It does not hold the
    sealing key: keep a copy of that somewhere else, since nothing can be restored without it.

    \b
    Examples:
      visavis backup monday.backup
      visavis backup monday.backup --database-url postgresql://visavis@db/visavis --sealing-key-file sealing.key
    """
    from visavis_services.storage.backup import back_up

    if file.exists():
        raise AlreadyExistsError(f"{file} exists; choose a new name, or remove it first")
    with store_options.open_store(store) as storage:
        click.echo(f"backed up {back_up(storage, file)} subjects to {file}")
        click.echo(f"restoring it needs {storage.keyring.path}; keep a copy of that apart from the backup")
