"""The `visavis` command: its subcommands and its exit status."""

import os
import sys
import traceback
from importlib import import_module

import click

from visavis.errors import VisavisError

COMMANDS = (
    "demo",
    "serve",
    "enroll",
    "verify",
    "subjects",
    "compare",
    "score",
    "train",
    "calibrate",
    "evaluate",
    "fuse",
    "keys",
    "audit",
    "backup",
    "restore",
    "doctor",
)
EXIT_ERROR = 2


class Commands(click.Group):
    """Finds each subcommand as `command` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__package__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="visavis")
def visavis() -> None:
    """Verify a claimed identity on live video.

    \b
    Examples:
      visavis demo
      visavis serve
      visavis enroll ada ada.jpg
      visavis verify ada door.mp4

    Every option is also VISAVIS_<NAME> in the environment. The exit status is 0 for accept or success, 1 for reject,
    2 for an error and 3 for undecided.
    """


def run() -> None:
    """Runs the command. Python and click exit with 1 on a failure, which here would read as `reject`."""
    try:
        with visavis.make_context("visavis", sys.argv[1:]) as context:
            visavis.invoke(context)
        sys.stdout.flush()
        return
    except click.exceptions.Exit as finished:
        sys.exit(finished.exit_code)
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (VisavisError, OSError) as error:
        click.echo(f"error: {error}", err=True)
    except Exception:
        traceback.print_exc()
    sys.exit(EXIT_ERROR)
