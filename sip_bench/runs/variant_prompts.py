"""Choosing the text of each prompt that a variant sends."""

from collections.abc import Sequence
from pathlib import Path

from sip_bench.core.errors import InputError
from sip_bench.core.records import Prompt, Suite, Variant
from sip_bench.prompts.versions import PRODUCTION
from sip_bench.runs.inheritance import LABEL_SETTING, asked_by_environment
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.domain import Domain
from sip_bench.tables.files import File
from sip_bench.targets.prompt import NAME as AGENTS_PROMPT


def asked_prompts(
    ws: Workspace, domain: Domain, options: VariantOptions, *, for_agent: bool = False
) -> dict[str, Prompt]:
    """A file stands for the prompt that it is given as or named after, else for the main one."""
    sent, prompts = (AGENTS_PROMPT,) if for_agent else domain.targets[0].prompts, {}
    for argument in options.prompt:
        name, _, path = argument.partition("=")
        if name not in ws.prompts.catalogue or not path:
            path, stem = argument, Path(argument).stem
            name = stem if sent[1:] and stem in ws.prompts.catalogue else sent[-1]
        if name in prompts:
            several = "Write each as NAME=FILE, or compare" if sent[1:] else "Compare"
            raise InputError(
                f"Two files are given for the prompt {name}. {several} them with "
                "`sip-benchmark eval`."
            )
        file = File.read(ws.settings.folder / Path(path).expanduser())
        text = file.text().replace("\r\n", "\n").strip()
        prompts[name] = Prompt(name=name, text=text, source="file", file=Path(path).name)
    return options.prompts | prompts


def chosen_prompts(
    ws: Workspace,
    names: Sequence[str],
    asked: dict[str, Prompt],
    options: VariantOptions,
    baseline: Variant | None,
    suite: Suite | None,
) -> dict[str, Prompt]:
    """A text that was given, else one with the label that was asked for, else the suite's own.

    That is its baseline's, unless it has one that came with its cases or that a search found.
    """
    for prompt in asked.values():
        ws.prompts.check(prompt)
    theirs = baseline.prompts if baseline else {}
    if suite and "prompt" not in options.without:
        theirs = theirs | suite.prompts
    label = options.prompt_label or asked_by_environment(ws.settings, baseline).get(LABEL_SETTING)
    looked_up = [name for name in names if name not in asked and (label or name not in theirs)]
    found = {
        name: prompt
        for name, prompt in ws.prompts.resolve(looked_up, label=label).items()
        if name not in theirs or (prompt.label or PRODUCTION) == label
    }
    chosen = {n: asked.get(n) or found.get(n) or _inherited(ws, theirs[n]) for n in names}
    for name, prompt in chosen.items():
        if suite is None or name in asked or label == PRODUCTION:
            continue
        # What Langfuse serves is what the team has live, so a suite with no prompt yet takes it.
        if ws.prompts.promoted_elsewhere(prompt, suite.id) and prompt.source == "local":
            chosen[name] = theirs.get(name) or ws.prompts.entry(name).load()
        elif ws.prompts.promoted_elsewhere(prompt, suite.id):
            chosen[name] = theirs.get(name, prompt)
    return chosen


def _inherited(ws: Workspace, theirs: Prompt) -> Prompt:
    """A prompt that was taken by its label hands on the label, for as long as a text has it.

    The built-in text is what the label `production` gives until a version is labelled.
    """
    label = PRODUCTION if theirs.source == "built-in" else theirs.label
    if label is None:
        return theirs
    now = ws.prompts.resolve([theirs.name], label=label, optional_label=True)[theirs.name]
    return now if label in (now.label, PRODUCTION) and (now.label or not theirs.label) else theirs
