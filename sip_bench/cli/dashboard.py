"""Starting the dashboard, with its database and a worker."""

import socket

from sip_bench import api
from sip_bench.core.errors import InputError


def serve(host: str, port: int) -> None:
    api.access.password_for(host, api.workspace.load_settings())
    _check_port(host, port)

    from sip_bench.ui.server import run_server  # Streamlit is slow to import

    api.service.workspace()  # now, so that a fault is told in the terminal
    try:
        run_server(host, port)
    finally:
        api.service.stop()  # The server does so itself, unless it failed to start.


def _check_port(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Port {port} at {host} cannot be used: {cause}. Choose another with --port or --host."
        ) from None
