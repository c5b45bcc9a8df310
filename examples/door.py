"""A door with two cameras and a badge reader that types one subject id a line.

    python examples/door.py rtsp://camera-left/live rtsp://camera-right/live

Give it a verify-only key in VISAVIS_KEY, so that whoever breaks into the door's computer gets no scores to climb.
"""

import sys

from visavis.errors import LockedOutError
from visavis_client import Client, Outcome, VisavisError

PATIENCE_S = 45


def answer(client: Client, badge: str, cameras: list[str]) -> str:
    try:
        decision = client.verify(badge, *cameras, timeout=PATIENCE_S)
    except LockedOutError as error:
        return f"closed: try again in {error.retry_after_s:.0f} s"
    except VisavisError as error:  # whatever went wrong, the door stays shut
        return f"closed: {error}"
    if decision:
        return "open: " + ", ".join(f"{report.camera} gave {report.share:.0%}" for report in decision.cameras)
    advice = {report.hint.advice for report in decision.cameras if report.hint}
    if decision.outcome is Outcome.UNDECIDED and advice:
        return "closed: " + "; ".join(sorted(advice))
    return f"closed: {decision.reason}"


if __name__ == "__main__":
    with Client() as client:
        for line in sys.stdin:
            print(answer(client, line.strip(), sys.argv[1:]), flush=True)
