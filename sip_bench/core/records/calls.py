"""An entry in the ledger."""

from enum import StrEnum
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import AfterValidator, Field

from sip_bench.core.records.base import Json, Record

Dollars = Annotated[
    float | None, AfterValidator(lambda cost: cost if 0 <= (cost or 0) < 2**31 else None)
]
"""What cannot be a cost, such as infinity, is unknown."""


TOOL_STEP = "tool"
"""The step of a call of one of the team's tools, which stands in the place of its model."""


class CallRole(StrEnum):
    VARIANT = "variant"
    JUDGE = "judge"
    BASELINE_JUDGE = "baseline_judge"
    """Scores one of the baseline's answers again."""
    SETUP = "setup"
    RATING = "rating"
    SIDE_BY_SIDE = "side_by_side"
    PAIRWISE_JUDGE = "pairwise_judge"
    USER = "user"
    """The simulated user, who is part of the measure and not of the variant."""
    EXPLAIN = "explain"
    GROW = "grow"
    REFLECTION = "reflection"
    PROBE = "probe"
    """Asks which snapshot serves a model, before its old replies are reused."""


class Adjustment(StrEnum):
    """How a call departed from what was asked, which a report notes. The store keeps the name."""

    NO_TEMPERATURE = "refused the temperature, so it ran at its own default"
    RENAMED_TOKEN_LIMIT = "refused max_tokens, so it was sent max_completion_tokens"
    NO_TOKEN_LIMIT = "refused our limit on reply tokens, so it ran with its own"
    NO_SCHEMA_BOUNDS = "refused the bounds in a JSON schema, so only the prompt stated them"
    JSON_MODE = "refused a JSON schema, so it was asked for plain JSON"
    NO_RESPONSE_FORMAT = "refused JSON mode, so only the prompt asked for JSON"
    NO_REASONING_EFFORT = "refused the reasoning effort, so it ran at its own default"
    SYSTEM_AS_USER = "refused system messages, so they were sent as the user's"
    NO_SEED = "refused the seed, so it ran without one"
    RESPONSES_API = "takes tools only through the Responses API, so that was used"
    RESPONSES_ONLY = "answers only through the Responses API, so that was used"
    NO_DOTS_IN_TOOLS = "refused a dot in a tool's name, so it was shown an underscore"
    UNSIGNED_TOOL_CALLS = "refused a case's unsigned tool calls, so its check was waived"
    CUT_OFF = (
        "was cut off by the limit on reply tokens that Sip Bench sent. "
        "For the model under test, raise max tokens to let it finish"
    )
    ESTIMATED_COST = "reported no usable token counts, so its cost is estimated from the text"
    UNPRICED_FEE = "used a tool or a service whose fee is not listed, so its cost is unknown"

    def note(self, model: str) -> str:
        return f"{model} {self}."


class Usage(Record):
    """Token counts. What a provider does not report is None."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class CallOrigin(Record):
    """What a call was made for."""

    role: CallRole
    job_id: str | None = None
    run_id: str | None = None
    contest_id: str | None = None
    suite_id: str | None = None
    """For a call outside any run, so that it is deleted with its suite."""
    case_id: str = ""
    repeat: int = 0


class Call(Usage, CallOrigin):
    """One paid request."""

    token: UUID = Field(default_factory=uuid4)
    """Lets a write be repeated when its first try may or may not have been committed."""
    parent: UUID | None = None
    """The token of the call of a recorded agent, if that agent made this one."""
    step: str
    model: str
    served_model: str | None = None
    """The model that the reply named, such as a dated snapshot of the one that was asked for."""
    key: str
    """The hash that it is replayed by. A repair shares that of the request that it mends."""
    request: Json
    """As it was really sent, after any adjustments."""
    reply: str
    extra: Json = {}
    """What came beside the reply's text."""
    error: str | None = None
    """Why the reply is not valid, if it is not."""
    cost_usd: Dollars = None
    assumed_usd: float | None = None
    """What counts towards a cap in place of a stated cost that cannot be true."""
    latency_ms: float
    reused: bool = False
    """Copied from an earlier run, with that run's cost and latency; nothing new was paid."""
    adjustments: list[Adjustment] = []


class Spend(Record):
    """The calls of one role, step and model. A total with an unknown part is unknown."""

    role: CallRole
    step: str
    model: str
    calls: int
    reused: int
    prompt_tokens: int | None
    completion_tokens: int | None
    cost_usd: float | None
    full_cost_usd: float | None
    """With reused calls at the price that they had."""
    served: dict[str, int] = {}
    """How many calls each snapshot served, where the replies named one."""
