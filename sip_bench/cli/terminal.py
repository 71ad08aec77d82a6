"""What commands share: results go to standard output, everything else to standard error."""

import io
import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.money import dollars
from sip_bench.core.options import as_flags
from sip_bench.core.text import printable

if TYPE_CHECKING:
    from sip_bench.core.records import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Log each call.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def text(meaning: str, *names: str) -> object:
    return typer.Option(*names, help=meaning, show_default=False)


SUITE_FLAGS = ("--suite", "--benchmark-id")
SuiteReference = Annotated[str, text("A suite's id, the start of it, or its name.", *SUITE_FLAGS)]
RunId = Annotated[str, text("A run's id or the start of it, its label, or latest.", "--run-id")]
InSuite = Annotated[str | None, text("The suite to look for that run in.", *SUITE_FLAGS)]

_ASK_ABOVE_USD = 25
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def write_utf8() -> None:
    """Redirected output is otherwise cp1252 on Windows, which most text cannot be written in."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(message: str) -> None:
    print(printable(as_flags(message)), file=sys.stderr, flush=True)


def show(result: str) -> None:
    print(printable(result).removesuffix("\n"), flush=True)


def show_json(result: dict[str, Any]) -> None:
    """In ASCII, so that no text in it can drive a terminal."""
    print(json.dumps(result, allow_nan=False), flush=True)


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"{question} Add --yes to confirm. Nothing was changed.")
    typer.confirm(printable(question), abort=True, err=True)


def approve(cost_usd: float | None, max_cost: float | None) -> None:
    """Ask a person at a terminal before a large bill, unless they have given a cap."""
    if max_cost is None and (cost_usd or 0) > _ASK_ABOVE_USD and sys.stdin.isatty():
        with suppress(typer.Abort):
            if typer.confirm(f"Spend about {dollars(cost_usd)}?", err=True):
                return
        raise InputError("Nothing was started, and nothing was paid.")


@contextmanager
def watched(*, verbose: bool = False) -> Iterator[tuple["Progress", threading.Event]]:
    """Show the progress of some work, and let Ctrl-C stop it."""
    with progress_bars(verbose=verbose) as progress, interruptible() as stop_event:
        yield progress, stop_event


@contextmanager
def progress_bars(*, verbose: bool = False) -> Iterator["Progress"]:
    """A bar for each stage. With `verbose`, a line for each call too."""
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=(console := Console(stderr=True)),
        auto_refresh=console.is_terminal,  # Anywhere else, only their last state is printed.
        redirect_stdout=False,
    )
    stages: dict[str, progress.TaskID] = {}

    def advance(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            bars.start()
            stages[stage] = bars.add_task(printable(stage))
        bars.update(stages[stage], completed=done, total=total)

    try:
        with calls_logged(verbose=verbose):
            yield advance
    finally:
        if stages:  # Bars that never showed would still print an empty line.
            bars.stop()


@contextmanager
def calls_logged(*, verbose: bool) -> Iterator[None]:
    log, handler = logging.getLogger("sip_bench"), _Say()
    log.setLevel(logging.INFO if verbose else logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only sets the event, so that paid calls can still be stored."""
    stop_event = threading.Event()

    def ask_to_stop(*_: object) -> None:
        if stop_event.is_set():
            os._exit(Stopped.exit_status)
        stop_event.set()
        os.write(2, b"\nStopping once the calls in flight are stored. Ctrl-C again drops them.\n")

    before = {number: signal.signal(number, ask_to_stop) for number in _STOP_SIGNALS}
    try:
        yield stop_event
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Say(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
