"""The command line. `api` loads its parts only as they are used, so that `--help` is instant."""

import atexit
import gc
import sys
import traceback
from typing import Annotated

import typer

from sip_bench import api
from sip_bench.cli import (
    admin,
    channels,
    experiments,
    improve,
    labels,
    menu,
    reports,
    runs,
    side_by_side,
    suites,
)
from sip_bench.cli.dashboard import serve
from sip_bench.cli.help import Commands, Flags
from sip_bench.cli.terminal import say, write_utf8
from sip_bench.core.errors import SipBenchError, Stopped

_WORK_ON_RUNS = ("run", "eval", "resume", "confirm", "rejudge")
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    name="sip-benchmark",
    cls=Commands,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (
    experiments,
    suites,
    runs,
    improve,
    labels,
    reports,
    channels,
    side_by_side,
    menu,
    admin,
):
    for command in group.commands.registered_commands:
        command.cls = Flags
    app.add_typer(group.commands)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The dashboard's port.")] = 8501,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs SIP_BENCH_PASSWORD.")
    ] = "127.0.0.1",
) -> None:
    """Is the new prompt or model really better? With no command, opens the dashboard."""
    if context.invoked_subcommand is None:
        serve(host, port)
    elif context.invoked_subcommand in _WORK_ON_RUNS and "--help" not in sys.argv:
        context.with_resource(api.startup.database_kept_up())


def main() -> None:
    # The SDK defines thousands of classes. Searching them for garbage, again and again while they
    # load and once more at exit, takes most of a second.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    write_utf8()
    try:
        app(prog_name="sip-benchmark")
    except SipBenchError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_status)
    except Exception:  # Python's own status for a crash, 1, would read as a failed gate
        say(f"{traceback.format_exc()}Sip Bench hit a fault of its own. What is stored is safe.")
        sys.exit(Stopped.exit_status)
