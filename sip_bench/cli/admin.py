"""Commands that look after an installation."""

from pathlib import Path
from typing import Annotated

import typer

from sip_bench import api
from sip_bench.cli.terminal import AsJson, Yes, confirm, say, show, show_json
from sip_bench.core.errors import InputError

commands = typer.Typer()


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the database, the keys, the services and sip-benchmark.toml."""
    findings = api.doctor.examine(api.workspace.load_settings())
    healthy = all(finding.state is not api.doctor.Condition.FAILED for finding in findings)
    if as_json:
        show_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    else:
        for finding in findings:
            detail = finding.detail.replace("\n", "\n" + " " * 9)
            show(f"{finding.state:7}{finding.subject}: {detail}")
    raise typer.Exit(0 if healthy else InputError.exit_status)


@commands.command()
def backup(file: Annotated[Path, typer.Argument(help="A new zip file.")]) -> None:
    """Write every suite, run, call, prompt and vote to one file. It holds no key."""
    with api.workspace.opened() as ws:
        api.admin.back_up(ws, file)
        say(f"Wrote {file}: {_in_words(api.admin.contents(ws))}.")


@commands.command()
def restore(file: Annotated[Path, typer.Argument(help="A backup.")], yes: Yes = False) -> None:
    """Replace the database's contents with a backup's. With POSTGRES_URL, this moves a team."""
    with api.workspace.opened() as ws:
        if present := api.admin.contents(ws):
            confirm(
                f"Restoring deletes what the database holds now: {_in_words(present)}.", yes=yes
            )
        api.admin.restore(ws, file)
        say(f"Restored {_in_words(api.admin.contents(ws))}.")


def _in_words(rows: dict[str, int]) -> str:
    return ", ".join(f"{table.replace('_', ' ')} ({n:,})" for table, n in rows.items()) or "nothing"
