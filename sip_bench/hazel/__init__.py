"""The functions of @hazeljs/benchmark. Runs are plain dicts with the keys of its JSON."""

from sip_bench.hazel.comparing import changes, compare_benchmark_runs
from sip_bench.hazel.running import run_benchmark, run_benchmark_async, summarize_benchmark_run

__all__ = [
    "changes",
    "compare_benchmark_runs",
    "run_benchmark",
    "run_benchmark_async",
    "summarize_benchmark_run",
]
