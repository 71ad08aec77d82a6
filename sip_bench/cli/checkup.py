"""The command that checks an installation."""

import typer

from sip_bench.cli.terminal import AsJson, show, show_json
from sip_bench.errors import InputError

commands = typer.Typer()


@commands.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the database, the keys, the services and sip-benchmark.toml."""
    from sip_bench.doctor import State, examine
    from sip_bench.settings import Settings

    findings = examine(Settings.load())
    healthy = all(finding.state is not State.FAILED for finding in findings)
    if as_json:
        show_json({"ok": healthy, "checks": [finding._asdict() for finding in findings]})
    else:
        show("\n".join(f"{f.state:7}{f.subject}: {f.detail}" for f in findings))
    raise typer.Exit(0 if healthy else InputError.exit_status)
