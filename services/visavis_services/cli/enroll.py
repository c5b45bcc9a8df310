"""`visavis enroll`"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from visavis.decision.results import Progress
from visavis.errors import AlreadyExistsError, BadInputError, EnrolmentError, LimitError, NotFoundError
from visavis.limits import MAX_CAMERAS
from visavis_services.cli import client_options, options
from visavis_services.cli.guidance import Guidance
from visavis_services.cli.printing import print_json
from visavis_services.cli.progress import progress_bar

if TYPE_CHECKING:
    from visavis_client import Client, Enrolment
    from visavis_client.client import EnrolOptions


@click.command("enroll")
@click.argument("subject", required=False)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@options.option("--add", is_flag=True, help="Add the material to an enrolled subject. A different person is refused.")
@options.option("--replace", is_flag=True, help="Discard the subject's earlier enrolment once this one has succeeded.")
@options.option("--consent", is_flag=True, help="Confirm that the person agreed. The audit log records it.")
@options.option(
    "--people",
    type=options.FILE_OR_FOLDER,
    help="Enrol everyone in a folder with one folder for each person, or in a manifest, in place of SUBJECT.",
)
@client_options.realtime
@client_options.timeout
@options.as_json
@client_options.connection
def command(
    subject: str | None,
    sources: tuple[str, ...],
    add: bool,
    replace: bool,
    consent: bool,
    people: Path | None,
    realtime: bool,
    timeout: float | None,
    as_json: bool,
    **connection: Any,
) -> None:
    """Enrol a person, or a folder of people.

    Each SOURCE is one camera: a photo, a video, a folder of frames, an RTSP URL, a webcam's number or camera:NAME.
    One good photo is enough. A failed enrolment stores nothing and leaves the earlier one whole.

    \b
    Examples:
      visavis enroll ada ada.jpg
      visavis enroll ada 0 --replace --consent
      visavis enroll --people staff/
    """
    if bool(people) == (subject is not None) or (subject is not None and not sources):
        raise click.UsageError("give a SUBJECT and at least one SOURCE, or else --people")
    if add and replace:
        raise click.UsageError("give --add or --replace, not both")
    asked: EnrolOptions = {"add": add, "replace": replace, "consent": consent, "realtime": realtime, "timeout": timeout}
    with client_options.connect(connection) as client:
        if people:
            _enrol_people(client, people, asked, as_json)
        elif subject is not None:
            _print(_enrol_with_guidance(client, subject, sources, asked), as_json)


def _enrol_with_guidance(client: "Client", subject: str, sources: Sequence[str], asked: "EnrolOptions") -> "Enrolment":
    from rich import console, progress

    guidance, stderr = Guidance(), console.Console(stderr=True)
    bar = progress.Progress(console=stderr, transient=True, disable=not stderr.is_terminal)
    with client.enroll_stream(subject, *sources, **asked) as stream, bar:
        task = bar.add_task("enrolling", total=1)
        for update in stream:
            if isinstance(update, Progress):
                guidance.show(update)
                bar.update(task, completed=update.completion)
        return stream.result()


def _enrol_people(client: "Client", dataset: Path, asked: "EnrolOptions", as_json: bool) -> None:
    """One person's bad material does not stop the rest, and a second run skips those who are done."""
    from visavis.datasets import by_person, read_dataset

    people = by_person(read_dataset(dataset))
    counts: Counter[str] = Counter()
    for subject, samples in progress_bar(list(people.items()), "enrolling"):
        paths = [path for sample in samples for path in sample.paths]
        count = min(len(paths), MAX_CAMERAS)
        spread = [paths[index * len(paths) // count] for index in range(count)]
        try:
            _print(client.enroll(subject, *spread, **asked), as_json)
            counts["enrolled"] += 1
        except AlreadyExistsError:
            counts["skipped"] += 1
        except (BadInputError, EnrolmentError, LimitError, NotFoundError) as error:
            click.echo(f"{subject}: {error}", err=True)
            counts["failed"] += 1
    summary = f"{counts['enrolled']} enrolled, {counts['skipped']} already enrolled, {counts['failed']} failed"
    if counts["failed"]:
        raise EnrolmentError(f"{summary}; fix the people named above and run this again")
    click.echo(summary, err=True)


def _print(enrolment: "Enrolment", as_json: bool) -> None:
    subject = enrolment.subject
    if as_json:
        print_json({"subject": subject.id, "frames": subject.frames, "cameras": asdict(enrolment)["cameras"]})
    else:
        click.echo(f"enrolled {subject.id} from {subject.frames} frame{'s' * (subject.frames != 1)}")
