"""What a judge is."""

from collections.abc import Awaitable, Callable
from typing import Any

from sip_bench.llm.caller import Caller
from sip_bench.records import Case, JudgeSpec, Score

Judge = Callable[[Case, Any, JudgeSpec, Caller], Awaitable[Score]]
"""It raises a `CallError` if it cannot give a score, which leaves the trial unscored."""
