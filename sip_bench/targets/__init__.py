"""Targets turn a case's input into an output. They never see the truth."""

from sip_bench.errors import InputError
from sip_bench.targets.chance import CHANCE
from sip_bench.targets.idea_agent import IDEA_AGENT
from sip_bench.targets.protocol import Target
from sip_bench.targets.title_baseline import TITLE_BASELINE

TARGETS = {target.name: target for target in (IDEA_AGENT, TITLE_BASELINE, CHANCE)}


def target_named(name: str) -> Target:
    if name not in TARGETS:
        raise InputError(f'There is no target "{name}". Choose from {", ".join(TARGETS)}.')
    return TARGETS[name]
