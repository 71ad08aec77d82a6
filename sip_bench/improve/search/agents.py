"""The prompt that a search starts from, when the target is a team's own agent."""

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Prompt, Run
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.store import trials
from sip_bench.targets.prompt import NAME


def with_its_own_prompt(ws: Workspace, options: RunOptions, baseline: Run | None) -> RunOptions:
    """Start from the system message that the baseline was seen to send, unless one is given."""
    if baseline is None or baseline.variant.agent is None or baseline.variant.prompts:
        return options
    if options.prompt or options.prompts or options.target not in (None, baseline.variant.target):
        return options
    texts = set()
    for trial in trials.of_run(ws.db, baseline.id, transcripts=False):
        sent = (message for call in trial.calls for message in call.messages)
        texts.add(next((m.text for m in sent if m.role in ("system", "developer")), ""))
    texts.discard("")
    if len(texts) != 1:
        why = "differs from case to case" if texts else "has not been recorded"
        raise InputError(
            f"The agent's system message {why}. Give the text to start from with "
            f"{option('prompt', 'FILE')}, where {{{{name}}}} stands for a column of the cases."
        )
    own = Prompt(name=NAME, text=texts.pop(), source="file", file="its own system message")
    return options.model_copy(update={"prompts": {NAME: own}})
