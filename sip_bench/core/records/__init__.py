"""The nouns of the product, a file for each."""

from sip_bench.core.records.base import Json, Progress, Record, Scale, new_id, now
from sip_bench.core.records.calls import Adjustment, Call, CallOrigin, CallRole, Spend, Usage
from sip_bench.core.records.decisions import ConfirmationResult, DecisionRule, Goal, Verdict, Waiver
from sip_bench.core.records.experiments import Experiment
from sip_bench.core.records.jobs import Job, JobKind
from sip_bench.core.records.judges import (
    CaseChecks,
    CheckJudge,
    FunctionJudge,
    ImportedJudge,
    Judge,
    ModelJudge,
    RetrievalJudge,
    RulesJudge,
)
from sip_bench.core.records.labels import JudgeRecord, Label, Sample
from sip_bench.core.records.messages import Message, ToolCall
from sip_bench.core.records.metrics import GOAL, Dimension, Metric, Role, Score
from sip_bench.core.records.questions import CHECK_NAMES, Check, Expectation, Question, replies_in
from sip_bench.core.records.runs import Run, Status
from sip_bench.core.records.safeguards import Safeguards
from sip_bench.core.records.suites import Case, CaseSummary, Suite
from sip_bench.core.records.trials import Answer, Counts, Outcome, Trial
from sip_bench.core.records.variants import Prompt, SimulatedUser, ToolHandler, Variant
