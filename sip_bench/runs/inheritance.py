"""A candidate is its baseline, with the changes that were asked for."""

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Json, Variant
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.core.records.targets import InProcess, spells_out_code
from sip_bench.core.settings import Settings
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.suites.domain import Domain
from sip_bench.targets.protocol import Target

MODEL_SETTING, LABEL_SETTING = "LLM_MODEL", "LANGFUSE_PROMPT_LABEL"
_DISPENSABLE = (*ModelSettings.model_fields, "prompt", "tools", "max_steps", "user", "record")
_FIELDS_OF = {
    "prompt": ["prompts"],
    "tools": ["tools", "tools_column"],
    "record": ["record", "prompts", *ModelSettings.model_fields],
}


def environment_of(settings: Settings) -> dict[str, str]:
    return {name: value for name in (MODEL_SETTING, LABEL_SETTING) if (value := settings.get(name))}


def asked_by_environment(settings: Settings, baseline: Variant | None) -> dict[str, str]:
    """A setting that the baseline ran under has had its say. One that has changed since asks."""
    then = baseline.environment if baseline else {}
    return {n: value for n, value in environment_of(settings).items() if then.get(n) != value}


def target_name(
    options: VariantOptions,
    baseline: Variant | None,
    domain: Domain,
    settings: Settings,
    *,
    from_file: bool,
) -> str:
    built_in = domain.targets[0].name
    if options.target or baseline is None:
        return options.target or built_in
    wants_a_model = bool(options.model or options.prompt or options.prompts or options.prompt_label)
    if baseline.agent is None:
        if wants_a_model or asked_by_environment(settings, baseline):
            return baseline.target if domain.target(baseline).uses_model else built_in
        return baseline.target
    if isinstance(baseline.spec, InProcess) and baseline.target not in settings.project.targets:
        if wants_a_model:
            return built_in
        raise InputError(
            f"The baseline's target, {baseline.target}, was handed to evaluate(), and lives only "
            f"in that Python process. Name the target to run, with {option('target')}."
        )
    if from_file and spells_out_code(baseline.target):
        raise InputError(
            f"The baseline's file names the target {baseline.target}, and a file may not choose "
            f"the code that is run. Name the target to run, with {option('target')}."
        )
    return baseline.target


def handed_on(baseline: Variant | None, options: VariantOptions) -> Variant | None:
    """The baseline, less what the options do without."""
    params = baseline.params if baseline else {}
    dropped: Json = {"params": {n: v for n, v in params.items() if n not in options.without}}
    for name in (each.replace("-", "_") for each in options.without if each not in params):
        if name not in _DISPENSABLE:
            raise InputError(
                f'The baseline has no setting "{name}" to do without. '
                f"Choose from {', '.join([*_DISPENSABLE, *params])}."
            )
        for field in _FIELDS_OF.get(name, [name]):
            dropped[field] = Variant.model_fields[field].default
    return baseline.model_copy(update=dropped) if baseline else None


def is_alike(baseline: Variant, target: Target) -> bool:
    """Whether a model's settings mean the same to both: ours to call, or an agent's to rewrite."""
    if baseline.agent:
        return target.recordable
    return baseline.target == target.name or (target.uses_model and baseline.model is not None)


def model_settings(
    options: VariantOptions, baseline: Variant | None, target: Target, settings: Settings
) -> Json:
    """The settings that were asked for, over those of the baseline that the target can take."""
    theirs: Json = {}
    if baseline and is_alike(baseline, target):
        theirs = baseline.model_settings()
    if target.uses_model and (model := asked_by_environment(settings, baseline).get(MODEL_SETTING)):
        theirs["model"] = model
    params = theirs.get("params", {}) | options.params
    return theirs | options.model_settings() | {"params": params}
