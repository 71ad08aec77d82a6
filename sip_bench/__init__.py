"""Tells a team whether a new prompt or model is really better, and whether to ship it."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "accept_draft",
    "align",
    "compare_benchmark_runs",
    "compare_scores",
    "evaluate",
    "evaluate_async",
    "evaluate_channel",
    "explain",
    "export_labels",
    "grow",
    "import_labels",
    "improve_prompt",
    "rate",
    "run_benchmark",
    "run_benchmark_async",
    "run_experiment",
    "suite_from_logs",
    "summarize_benchmark_run",
]

if TYPE_CHECKING:
    from sip_bench.api.evaluation import evaluate, evaluate_async, run_experiment
    from sip_bench.api.improve import (
        accept_draft,
        align,
        explain,
        grow,
        improve_prompt,
        suite_from_logs,
    )
    from sip_bench.api.labels import export_labels, import_labels
    from sip_bench.api.youtube import evaluate_channel, rate
    from sip_bench.hazel import (
        compare_benchmark_runs,
        run_benchmark,
        run_benchmark_async,
        summarize_benchmark_run,
    )
    from sip_bench.stats.scores import compare_scores
else:
    _MODULES = {
        ".api.evaluation": ("evaluate", "evaluate_async", "run_experiment"),
        ".api.improve": (
            "accept_draft",
            "align",
            "explain",
            "grow",
            "improve_prompt",
            "suite_from_logs",
        ),
        ".api.labels": ("export_labels", "import_labels"),
        ".api.youtube": ("evaluate_channel", "rate"),
        ".hazel": (
            "compare_benchmark_runs",
            "run_benchmark",
            "run_benchmark_async",
            "summarize_benchmark_run",
        ),
        ".stats.scores": ("compare_scores",),
    }

    # Every command imports this package, so a name is loaded only when it is first used.
    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                found = getattr(import_module(module, __name__), name)
                if module.startswith(".api."):
                    found = import_module(".api.keywords", __name__).naming_keywords(found)
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
