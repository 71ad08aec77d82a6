"""Reading a variant or a run as 0.1 stored it, in a database, a backup or a JSON report."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from sip_bench.core.records.targets import BuiltIn, OwnAgent, parse_target
from sip_bench.core.records.variants import Variant

_OPTIONS = {"persona_model": "persona_model", "skip_persona_regen": "personas_reused"}
"""The idea agent's options, by their old names. They stood in `options`, or beside it."""


def upgrade_variant(stored: Any) -> Any:
    if not isinstance(stored, dict) or "spec" in stored or "target" not in stored:
        return stored
    fields = dict(stored)
    spec = parse_target(str(fields.pop("definition", None) or fields["target"]))
    by_category = fields.pop("own_personas", False)
    options = {old: fields.pop(old, None) for old in _OPTIONS} | dict(fields.pop("options", {}))
    if isinstance(spec, OwnAgent):
        mapping = {name: value for name, value in options.items() if name not in _OPTIONS}
        spec = spec.model_copy(update={"mapping": mapping, "clusters_by_category": by_category})
    elif isinstance(spec, BuiltIn):
        spec = BuiltIn(options={new: options[old] for old, new in _OPTIONS.items() if options[old]})
    return fields | {"spec": spec}


def upgrade_run(stored: Any) -> Any:
    if not isinstance(stored, dict) or "rule" in stored:
        return stored
    rule = {name: stored[name] for name in ("goal", "margin", "attempt") if name in stored}
    return stored | {"rule": rule}


StoredVariant = Annotated[Variant, BeforeValidator(upgrade_variant)]
