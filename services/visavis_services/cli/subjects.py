"""`visavis subjects`"""

import math
from dataclasses import asdict
from typing import Any

import click

from visavis_services.cli import client_options, options
from visavis_services.cli.printing import print_json


@click.group("subjects")
def command() -> None:
    """List, show, delete or unlock enrolled people.

    \b
    Examples:
      visavis subjects list --search ada
      visavis subjects show ada
      visavis subjects delete ada
    """


@command.command("list")
@options.option("--search", default="", metavar="TEXT", help="Only ids that contain this, in any case.")
@options.as_json
@client_options.connection
def list_subjects(search: str, as_json: bool, **connection: Any) -> None:
    """Print the subjects' ids in order, one a line."""
    with client_options.connect(connection) as client:
        for subject in client.subjects(search):
            if as_json:
                print_json({name: getattr(subject, name) for name in ("id", "frames", "created", "updated")})
            else:
                click.echo(subject.id)


@command.command()
@click.argument("subject")
@options.as_json
@client_options.connection
def show(subject: str, as_json: bool, **connection: Any) -> None:
    """Print when a subject was enrolled, and whether they are locked out."""
    with client_options.connect(connection) as client:
        found = client.subject(subject)
    if as_json:
        print_json(asdict(found))
        return
    click.echo(f"subject   {found.id}")
    click.echo(f"frames    {found.frames}")
    click.echo(f"enrolled  {found.created.astimezone():%Y-%m-%d %H:%M:%S %Z}")
    click.echo(f"updated   {found.updated.astimezone():%Y-%m-%d %H:%M:%S %Z}")
    locked = f", locked out for {math.ceil(found.locked_s)} s more" if found.locked_s else ""
    click.echo(f"failures  {found.failures}{locked}")


@command.command()
@click.argument("subject")
@client_options.connection
def delete(subject: str, **connection: Any) -> None:
    """Erase a subject's template and end their running streams."""
    with client_options.connect(connection) as client:
        client.delete(subject)
    click.echo(f"deleted {subject}")


@command.command()
@click.argument("subject")
@client_options.connection
def unlock(subject: str, **connection: Any) -> None:
    """Set a subject's count of failed attempts to zero, which ends a lockout."""
    with client_options.connect(connection) as client:
        client.unlock(subject)
    click.echo(f"unlocked {subject}")
