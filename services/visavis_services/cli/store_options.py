"""The options that say where the store is, for every command that opens it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from visavis_services.cli import options

if TYPE_CHECKING:
    from visavis_services.storage.store import Storage

database_url = options.option(
    "--database-url", metavar="URL", help="postgresql://USER:PASSWORD@HOST/NAME.  [default: SQLite in the data folder]"
)
sealing_key_file = options.option(
    "--sealing-key-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The keys that seal templates; the same on every gateway.  [default: sealing.key in the data folder]",
)
store = options.together(options.data_dir, database_url, sealing_key_file)


def open_store(values: dict[str, Any], *, create: bool = False) -> "Storage":
    """The store that the options of `store` name. It may be in use by running servers."""
    from visavis_services.storage.store import Storage

    return Storage.open(**values, create=create)
