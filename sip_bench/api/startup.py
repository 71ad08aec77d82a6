"""Keeping a command from waiting while the embedded database stops."""

from contextlib import AbstractContextManager, nullcontext

from sip_bench.api.workspace import load_settings
from sip_bench.store.embedded import embedded_server


def database_kept_up() -> AbstractContextManager[object]:
    """Hold the embedded database until the command has ended, and then let it stop by itself."""
    settings = load_settings()
    if settings.get("POSTGRES_URL"):
        return nullcontext()
    return embedded_server(settings.home, wait_for_stop=False)
