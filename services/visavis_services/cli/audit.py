"""`visavis audit`"""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import click

from visavis.errors import BadInputError
from visavis_services.cli import options, store_options
from visavis_services.cli.printing import print_json


@click.command("audit")
@options.option("--subject", metavar="ID", help="Only entries about this subject.")
@options.option("--action", metavar="NAME", help="Only one kind, such as enrolled, deleted, decided or key_revoked.")
@options.option("--since", type=click.DateTime(), metavar="DATE", help="Only entries from this local date or time on.")
@options.option("--erase-before", type=click.DateTime(), metavar="DATE", help="Erase all older entries instead.")
@options.as_json
@store_options.store
def command(
    subject: str | None,
    action: str | None,
    since: datetime | None,
    erase_before: datetime | None,
    as_json: bool,
    **store: Any,
) -> None:
    """Print the audit log, oldest first.

    It records enrolments, deletions, decisions, lockouts and changes of keys, each with the id of the API key that
    asked. It holds no picture, template or score. Run this where the server runs.

    \b
    Examples:
      visavis audit --subject ada
      visavis audit --action decided --since 2027-01-31 --json
      visavis audit --erase-before 2026-01-01
    """
    from visavis_services.storage.audit import Action

    if action is not None and action not in list(Action):
        raise BadInputError(f"there is no action {action!r}; choose from {', '.join(Action)}")
    if erase_before and (subject is not None or action or since):
        raise BadInputError("--erase-before erases every older entry; leave out --subject, --action and --since")
    with store_options.open_store(store) as storage:
        if erase_before:
            click.echo(f"erased {storage.audit.prune(erase_before.timestamp())} entries")
            return
        for entry in storage.audit.entries(subject=subject, action=action, since=since.timestamp() if since else 0):
            time = datetime.fromtimestamp(entry.time, UTC)
            if as_json:
                print_json(asdict(entry) | {"time": time})
            else:
                facts = ({"subject": entry.subject} if entry.subject else {}) | entry.details
                details = " ".join(f"{name}={value!r}" for name, value in facts.items())
                click.echo(f"{time.astimezone():%Y-%m-%d %H:%M:%S}  {entry.action:13}  {entry.actor:12}  {details}")
