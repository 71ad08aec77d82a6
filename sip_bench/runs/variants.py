"""Settling every default of a variant, so that a report can say what was run."""

from collections.abc import Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.project import FILE, TargetEntry
from sip_bench.core.records import Case, Json, Suite, Variant
from sip_bench.core.records.model_settings import DEFAULT_TEMPERATURE, ModelSettings
from sip_bench.core.records.targets import COLUMN_PREFIX, BuiltIn, spells_out_code
from sip_bench.core.records.variants import NO_USER
from sip_bench.core.secrecy import Secrecy
from sip_bench.core.settings import Settings
from sip_bench.llm.providers import default_model, endpoint_of, usable_model
from sip_bench.runs import inheritance
from sip_bench.runs.agent_parts import agent_parts, check_agent_parts
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.runs.variant_prompts import asked_prompts, chosen_prompts
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.domain import Domain
from sip_bench.targets import prompt, simulated_user
from sip_bench.targets.external import check_entry, entry_of
from sip_bench.targets.protocol import Target


def offered_targets(domain: Domain, settings: Settings) -> dict[str, Target]:
    """The default comes first. No URL, function or command comes from a browser."""
    names = [*(target.name for target in domain.targets), *settings.project.targets]
    return {name: domain.target(_bare(name, settings)) for name in names}


def options_taken(target: Target) -> set[str]:
    """The fields of `VariantOptions` that mean something to a target."""
    taken = {"target", "without", *target.switches}
    if target.uses_model:
        taken |= {*ModelSettings.model_fields, "prompt", "prompts", "prompt_label"}
    if target.recordable:
        taken |= {*ModelSettings.model_fields, "prompt", "prompts", "record"}
    if target.seeded:
        taken.add("seed")
    if target.converses:
        taken |= {"tools", "tools_column", "user", "max_turns"}
    if target.converses and target.uses_model:
        taken.add("max_steps")
    return taken


def freeze_variant(
    ws: Workspace,
    domain: Domain,
    options: VariantOptions,
    baseline: Variant | None,
    *,
    from_file: bool = False,
    suite: Suite | None = None,
) -> Variant:
    """The baseline, with the changes that the options ask for, and every default settled.

    `from_file` says that the baseline was read from a file, which may not choose code to run.
    """
    settings = ws.settings
    name = inheritance.target_name(options, baseline, domain, settings, from_file=from_file)
    variant = named_variant(name, domain, settings)
    target = domain.target(variant)
    _refuse_what_is_not_taken(target, options)
    sent = (prompt.NAME,) if target.recordable else target.prompts
    prompts = asked_prompts(ws, domain, options, for_agent=target.recordable)
    if strange := [name for name in prompts if name not in sent]:
        raise InputError(
            f"The target {variant.target} sends no prompt {strange[0]}. "
            f"Its prompts are: {', '.join(sent)}."
        )
    if Secrecy(settings).holds_key(str(options.params)):
        raise InputError(
            "A parameter holds one of your keys, which would be stored with the run. "
            f"Pass it in a provider's headers in {FILE}."
        )
    inherited = inheritance.handed_on(baseline, options)
    fields = inheritance.model_settings(options, inherited, target, settings)
    fields |= agent_parts(ws, target, options, inherited)
    fields["environment"] = inheritance.environment_of(settings)
    if target.seeded:
        fields.setdefault("seed", 0)
    alike = inherited if inherited and inheritance.is_alike(inherited, target) else None
    if target.recordable:
        fields["prompts"] = (alike.prompts if alike else {}) | prompts
        return _with_recording(variant.model_copy(update=fields), options, alike, settings)
    if not target.uses_model:
        return variant.model_copy(update=fields)
    fields.setdefault("temperature", DEFAULT_TEMPERATURE)
    fields["model"] = _model(fields, target, domain, settings)
    fields["prompts"] = chosen_prompts(ws, target.prompts, prompts, options, alike, suite)
    variant = variant.model_copy(update=fields)
    spec = BuiltIn(options=target.settle(variant, dict(options), settings, baseline))
    return located(variant.model_copy(update={"spec": spec}), target, settings)


def located(variant: Variant, target: Target, settings: Settings) -> Variant:
    """The variant with the address that its models have here and now."""
    own = target.models(variant.model_copy(update={"user": None}))
    return variant.model_copy(update={"endpoint": endpoint_of(settings, own)})


def check_variant(
    variant: Variant, target: Target, cases: Sequence[Case], settings: Settings
) -> None:
    """Refuse, before any call, a variant that could not answer these cases."""
    check_agent_parts(variant, target, cases, settings)
    if variant.user:
        cases = [c.model_copy(update={"input": simulated_user.told(c.input, "…")}) for c in cases]
    target.check(variant, cases)
    if target.external:
        check_entry(entry_of(variant, settings), settings, cases, variant)


def named_variant(name: str, domain: Domain, settings: Settings) -> Variant:
    """A variant that has its target, and as yet no model or prompts."""
    if spells_out_code(name):
        return Variant(target=TargetEntry.spelled(name).definition)
    offered = offered_targets(domain, settings)
    if name in offered or name.startswith(COLUMN_PREFIX):
        return _bare(name, settings)
    raise InputError(
        f'There is no target "{name}" for {domain.described}. '
        f"Choose from {', '.join(offered)}; name your own in {FILE}; "
        "or give an http(s):// URL, python:module:function, command:PROGRAM or column:NAME."
    )


def _bare(name: str, settings: Settings) -> Variant:
    entry = settings.project.targets.get(name)
    return Variant(target=name, spec=entry.spec) if entry else Variant(target=name)


def _with_recording(
    variant: Variant, options: VariantOptions, baseline: Variant | None, settings: Settings
) -> Variant:
    """Only the gateway can put a setting or a prompt into an agent's calls, so those imply it."""
    needed = bool(options.record or variant.model_settings() or variant.prompts)
    if needed and "record" in options.without:
        raise InputError("An agent's model, settings and prompt change only while it is recorded.")
    usual = entry_of(variant, settings).record or bool(baseline and baseline.record)
    return variant.model_copy(
        update={"record": needed or (usual and "record" not in options.without)}
    )


def _refuse_what_is_not_taken(target: Target, options: VariantOptions) -> None:
    taken = options_taken(target)
    for name, value in options.asked().items():
        if name not in taken and (name, value) != ("user", NO_USER):
            flag = {"params": "param", "prompts": "prompt", "tools_column": "tools"}.get(name, name)
            why = "so that setting would change nothing"
            if target.external and not target.recordable:
                why = "since only an agent on this machine can be recorded and changed"
            raise InputError(
                f"The target {target.name} takes no {flag.replace('_', ' ')}, {why}. "
                "Leave it out, or choose another target."
            )


def _model(fields: Json, target: Target, domain: Domain, settings: Settings) -> str:
    if model := fields.get("model") or default_model(settings):
        return usable_model(settings, model)
    free = next((each.name for each in domain.targets if each.reference), None)
    otherwise = f", or try {option('target', free)}, which needs none" if free else ""
    raise InputError(
        f"The target {target.name} needs a model. Set a key such as OPENAI_API_KEY, "
        f"or name a local model with {option('model', 'ollama:NAME')}{otherwise}."
    )
