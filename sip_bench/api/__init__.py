"""The use cases that the faces share, and their only way to the store."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sip_bench.api import (
        access,
        admin,
        background,
        doctor,
        evals,
        experiments,
        grid,
        improve,
        jobs,
        models,
        prompts,
        reports,
        runs,
        service,
        side_by_side,
        startup,
        suites,
        workspace,
        youtube,
    )
else:
    # A command loads only the parts that it uses, so that it starts quickly.
    def __getattr__(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
