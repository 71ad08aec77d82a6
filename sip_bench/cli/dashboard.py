"""Starting the dashboard, with its database and a worker."""

import socket
import threading
from pathlib import Path

from sip_bench.cli.terminal import connected, say
from sip_bench.errors import InputError


def serve(host: str, port: int) -> None:
    from streamlit.runtime.pages_manager import PagesManager
    from streamlit.web.cli import main as streamlit

    from sip_bench import access
    from sip_bench.runs import background, shift, worker
    from sip_bench.settings import Settings
    from sip_bench.store import runs

    access.password_for(host, Settings.load())
    _check_port(host, port)
    options = [f"--server.address={host}", f"--server.port={port}"]
    if not access.is_loopback(host):
        options.append("--server.allowedHosts=*")  # its names are unknown; the password guards it
    # Or a link to a page, opened on a fresh server, would run that page without the navigation.
    PagesManager.uses_pages_directory = False
    with connected() as (db, _):
        threading.Thread(target=worker.serve, args=[db, background.closing], daemon=True).start()
        try:
            streamlit(["run", str(_app_script()), *options], standalone_mode=False)
        finally:
            under_way = [run.id for run in runs.active(db) if shift.under_way_here(run.id)]
            background.close()
    for run_id in under_way:
        say(f"To go on with the run that was stopped: sip-benchmark resume --run-id {run_id}")


def _app_script() -> Path:
    """A wheel holds it inside the package; a checkout, beside it."""
    package = Path(__file__).parents[1]
    installed = package / "dashboard" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def _check_port(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Port {port} at {host} cannot be used: {cause}. Choose another with --port or --host."
        ) from None
