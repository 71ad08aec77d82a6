"""The form as an experiment file, with its prompts and cases, for `sip-benchmark eval`."""

import io
import json
import re
import zipfile
from functools import partial

from sip_bench.api import runs, suites
from sip_bench.api.experiment_file import ExperimentEntry
from sip_bench.core.project import FILE
from sip_bench.core.records import Json, Role
from sip_bench.experiments.matrix import VARIANT_KEYS
from sip_bench.runs.workspace import Workspace
from sip_bench.ui.document import download_button
from sip_bench.ui.experiment.request import ExperimentRequest
from sip_bench.ui.experiment.sides import Side, changed_prompts, changed_settings, is_set
from sip_bench.ui.safeguards import written_out

_CASES = "cases.suite.json"


def offer_download(ws: Workspace, request: ExperimentRequest) -> None:
    download_button(
        "Download as an experiment file",
        f"{_name(request)}.zip",
        partial(archive, ws, request),
        help=f"It holds {FILE}, the prompts and the cases. `sip-benchmark eval` runs it.",
        type="tertiary",
    )


def archive(ws: Workspace, request: ExperimentRequest) -> bytes:
    files = {_CASES: suites.export(ws, request.suite)}
    baseline, sides = request.variants.baseline, request.variants.candidates
    lines = [f"[experiments.{_name(request)}]"]
    lines += [f"{key} = {_toml(value)}" for key, value in _shared(ws, request).items()]
    lines.append(f"baseline = {_toml(_keys(None, baseline, 'baseline', files))}")
    lines.append("candidates = [")
    for number, side in enumerate(sides, 1):
        lines.append(f"    {_toml(_keys(baseline, side, f'candidate-{number}', files))},")
    files[FILE] = "\n".join([*lines, "]", ""])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as target:
        for name, text in files.items():
            target.writestr(name, text)
    return packed.getvalue()


def _name(request: ExperimentRequest) -> str:
    return re.sub(r"[^a-z0-9]+", "-", request.suite.name.lower()).strip("-") or "experiment"


def _shared(ws: Workspace, request: ExperimentRequest) -> Json:
    """What the suite hands on here is written out, because another machine has no such suite."""
    suite, shared = request.suite, dict(request.shared)
    if suite.baseline_id and not shared["judge"]:
        judge = runs.find(ws, suite.baseline_id).judge
        shared |= {"judge": judge.name, "rubric": shared.get("rubric") or judge.rubric}
    kept = written_out(suites.safeguards_of(ws, suite)).values()
    for key, role in (("musts", Role.MUST), ("guards", Role.GUARD)):
        shared[key] = [*(text for own, text in kept if own is role), *shared[key]]
    known = {k: v for k, v in shared.items() if k in ExperimentEntry.model_fields}
    return {"cases": _CASES} | {k: v for k, v in known.items() if is_set(v) and v != []}


def _keys(baseline: Side | None, side: Side, stem: str, files: dict[str, str]) -> Json:
    """A variant's keys, for what departs from the baseline. Its texts are added to the files."""
    settings = changed_settings(baseline, side) if baseline else side.settings
    options = side.variants(side)[0]
    keys: Json = {"label": side.name} if side.name and not side.models[1:] else {}
    if side.target != (baseline.target if baseline else "prompt"):
        keys["target"] = side.target
    if side.models and not (baseline and baseline.models == side.models):
        keys["model"] = side.models if side.models[1:] else side.models[0]
    paths = []
    for name, prompt in (changed_prompts(baseline, side) if baseline else side.prompts).items():
        path = f"prompts/{stem}/{name}.txt" if len(side.prompts) > 1 else f"prompts/{stem}.txt"
        files[path] = f"{prompt.text}\n"
        paths.append(path)
    if paths:  # In a candidate, a list of its own would multiply.
        keys["prompt"] = paths[0] if len(paths) == 1 else [paths] if baseline else paths
    for name, value in settings.items():
        if is_set(value) and name in VARIANT_KEYS:
            keys[name] = getattr(options, name)
    if "tools" in keys and options.tools:
        files[f"tools/{stem}.json"] = json.dumps(options.tools, indent=2, ensure_ascii=False)
    if "tools" in keys:
        keys["tools"] = options.tools_column or f"tools/{stem}.json"
    if baseline and (emptied := [n for n, v in settings.items() if not is_set(v) or n == "params"]):
        keys["without"] = [emptied]
    return keys


def _toml(value: object) -> str:
    """TOML writes its strings, numbers and truth values as JSON does."""
    match value:
        case dict():
            pairs = (
                f"{k if k.isidentifier() and k.isascii() else _toml(k)} = {_toml(v)}"
                for k, v in value.items()
            )
            return f"{{ {', '.join(pairs)} }}"
        case list():
            return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
