"""`visavis verify`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from visavis.decision.results import Event, Progress
from visavis_services.cli import client_options, options
from visavis_services.cli.guidance import Guidance
from visavis_services.cli.printing import exit_with, print_decision, print_event


@click.command("verify")
@click.argument("subject")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@options.option("--watch", is_flag=True, help="Keep checking until the cameras end, and print events.")
@client_options.realtime
@options.option("--annotate", type=options.OUTPUT_FILE, metavar="OUT.mp4", help="Write a video of what the server saw.")
@options.option("--fmr", type=float, metavar="RATE", help="A false match rate in place of the server's.")
@options.option("--liveness", type=click.Choice(["passive", "off"]), help="In place of the server's setting.")
@client_options.timeout
@options.as_json
@client_options.connection
def command(
    subject: str,
    sources: tuple[str, ...],
    watch: bool,
    realtime: bool,
    annotate: Path | None,
    fmr: float | None,
    liveness: str | None,
    timeout: float | None,
    as_json: bool,
    **connection: Any,
) -> None:
    """Check that the sources show an enrolled person.

    Each SOURCE is one camera: a photo, a video, a folder of frames, an RTSP URL, a webcam's number or camera:NAME.
    The exit status is 0 for accept or a watch that ran to its end, 1 for reject, 2 for an error and 3 for undecided.

    \b
    Examples:
      visavis verify ada 0
      visavis verify ada left.mp4 right.mp4 --json
      visavis verify ada camera:exam-hall --watch
      visavis verify ada door.mp4 --annotate seen.mp4
    """
    from visavis.media.feed import Feed
    from visavis_client import Prepared

    options.keep_inputs(annotate, sources)
    guidance, film = Guidance(), None
    with ExitStack() as held:
        client = held.enter_context(client_options.connect(connection))
        feed = held.enter_context(Feed(sources, realtime))
        material = Prepared(feed.cameras, feed)
        if annotate:
            from visavis_services.annotation.film import Film

            film = held.enter_context(Film(annotate, feed.cameras))
            material = Prepared(feed.cameras, film.recording(feed))
        begin = client.watch if watch else client.verify_stream
        checked = None if liveness is None else liveness == "passive"
        stream = held.enter_context(begin(subject, material, fmr=fmr, liveness=checked, timeout=timeout))
        for update in stream:
            if film:
                film.note(update)
            if isinstance(update, Progress):
                guidance.show(update)
            elif isinstance(update, Event):
                print_event(update, as_json)
        decision = stream.result()
    if watch:
        print_decision(decision, as_json)
    else:
        exit_with(decision, as_json)
