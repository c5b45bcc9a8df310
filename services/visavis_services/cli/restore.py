"""`visavis restore`"""

from pathlib import Path
from typing import Any

import click

from visavis_services.cli import options, store_options


@click.command("restore")
@click.argument("file", type=options.FILE)
@options.option("--backup-key", type=options.FILE, help="The sealing key file of the server that made the backup.")
@options.option("--replace", is_flag=True, help="Erase the subjects that the store has now.")
@store_options.store
def command(file: Path, backup_key: Path | None, replace: bool, **store: Any) -> None:
    """Bring back the subjects in a FILE from `visavis backup`, all or nothing.

    The store may be new or in use, and SQLite or PostgreSQL. Subjects deleted since the backup come back; API keys
    that this store has revoked do not.

    \b
    Examples:
      visavis restore monday.backup --replace
      visavis restore monday.backup --data-dir new-folder --backup-key saved/sealing.key
    """
    from visavis_services.storage.backup import restore

    with store_options.open_store(store, create=True) as storage:
        before = storage.worlds.current()
        click.echo(f"restored {restore(storage, file, backup_key=backup_key, replace=replace)} subjects")
        if before not in (None, storage.worlds.current()):
            click.echo("the backup has another world; restart every running server")
