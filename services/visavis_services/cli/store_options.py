"""The options that say where the store is, for every command that opens it."""

from pathlib import Path

import click

from visavis_services.cli import options

database_url = options.option(
    "--database-url", metavar="URL", help="postgresql://USER:PASSWORD@HOST/NAME.  [default: SQLite in the data folder]"
)
sealing_key_file = options.option(
    "--sealing-key-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The keys that seal templates; the same on every gateway.  [default: sealing.key in the data folder]",
)
store = options.together(options.data_dir, database_url, sealing_key_file)
