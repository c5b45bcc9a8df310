"""`visavis keys`"""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click

from visavis_services.cli import options, store_options
from visavis_services.cli.printing import print_json

if TYPE_CHECKING:
    from visavis_services.storage.keys import ApiKey


@click.group("keys")
def command() -> None:
    """Create, list and revoke API keys, and rotate the key that seals templates.

    These work on the store itself, so run them where the server runs. It need not be stopped.

    \b
    Examples:
      visavis keys create front-door --scope verify
      visavis keys list
      visavis keys revoke 3f9c1a7be204
      visavis keys rotate
    """


@command.command()
@click.argument("name")
@options.option(
    "--scope",
    "scopes",
    type=click.Choice(["verify", "enroll", "admin"]),
    multiple=True,
    default=["verify"],
    help="What the key may do; repeat it for several. admin includes the others.  [default: verify]",
)
@options.as_json
@store_options.store
def create(name: str, scopes: tuple[str, ...], as_json: bool, **store: Any) -> None:
    """Print a new API key. Only its hash is kept, so it cannot be shown again."""
    from visavis_services.storage.keys import Scope

    with store_options.open_store(store) as storage:
        key, secret = storage.keys.create(name, map(Scope, scopes))
    if as_json:
        print_json(_record(key) | {"key": secret})
    else:
        click.echo(f"created key {key.id} with scope {', '.join(sorted(key.scopes))}; it is shown only now", err=True)
        click.echo(secret)


@command.command("list")
@options.as_json
@store_options.store
def list_keys(as_json: bool, **store: Any) -> None:
    """Print each key's id, date, state, scopes and name."""
    with store_options.open_store(store) as storage:
        records = [_record(key) for key in storage.keys.all()]
    for key in records:
        if as_json:
            print_json(key)
        else:
            state, scopes = "revoked" if key["revoked"] else "active", ",".join(key["scopes"])
            click.echo(f"{key['id']}  {key['created'].astimezone():%Y-%m-%d}  {state:7}  {scopes:13}  {key['name']}")


@command.command()
@click.argument("key_id", metavar="ID")
@store_options.store
def revoke(key_id: str, **store: Any) -> None:
    """Refuse a key from now on, and end its running streams."""
    with store_options.open_store(store) as storage:
        storage.keys.revoke(key_id)
    click.echo(f"revoked {key_id}")


@command.command()
@store_options.store
def rotate(**store: Any) -> None:
    """Seal every template under a new key.

    The new key is added to sealing.key in the data folder. A file named by --sealing-key-file is never written to:
    put the new key on its first line, on every gateway, and then run this.
    """
    with store_options.open_store(store) as storage:
        moved = storage.rotation.rotate()
        click.echo(f"sealed {moved} templates under key {storage.keyring.newest()}")
        click.echo(f"keep a new copy of {storage.keyring.path}; its older keys are needed only by older backups")


def _record(key: "ApiKey") -> dict[str, Any]:
    return {
        "id": key.id,
        "name": key.name,
        "scopes": sorted(key.scopes),
        "created": datetime.fromtimestamp(key.created_at, UTC),
        "revoked": key.revoked_at and datetime.fromtimestamp(key.revoked_at, UTC),
    }
