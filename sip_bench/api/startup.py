"""Keeping a command from waiting while the embedded database starts and stops."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from sip_bench.core.settings import Settings
from sip_bench.store.embedded import embedded_server


@contextmanager
def warmed_up() -> Iterator[None]:
    """Start the database during the imports, and let it stop after the command has ended."""
    settings = Settings.load(Path.cwd(), os.environ)
    with ExitStack() as stack:
        with ThreadPoolExecutor(1) as aside:
            if not settings.get("POSTGRES_URL"):  # a fault is met again when it is opened
                aside.submit(
                    stack.enter_context, embedded_server(settings.home, wait_for_stop=False)
                )
            import_module("sip_bench.api.workspace")
        yield
