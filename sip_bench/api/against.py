"""A pull request against its merge base, by a test that the pull request cannot loosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sip_bench.api.experiment_file import Written, find
from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, Entry, Project, ProviderEntry
from sip_bench.core.records import Variant
from sip_bench.core.records.targets import Endpoint
from sip_bench.core.settings import Settings
from sip_bench.experiments.checkout import Checkout, refuse_outside_code
from sip_bench.experiments.matrix import at
from sip_bench.runs.guards import NONE
from sip_bench.runs.metrics import split_name
from sip_bench.targets.external import entry_of

_TODAYS = ("max_cost", "concurrency")
_ENV_FILES = (".env", ".env.local")
_PROVIDER_FIELDS = {"url", "key", "headers", "query"}


@dataclass(frozen=True)
class Versions:
    """An experiment as it was at the merge base and as it is now, both held to one test."""

    before: Written
    after: Written
    todays: Written
    """As it is written now. Only the cases that it adds are taken from it."""
    settings: Settings
    is_new: bool
    """The merge base has no such experiment, so today's sets the test."""


def versions(settings: Settings, checkout: Checkout, name: str | None) -> Versions:
    todays = find(settings.project, name)
    source = f"{FILE} at {checkout.commit[:8]}"
    old_settings = settings.with_env_files_of(checkout.folder, checkout.tracked(_ENV_FILES))
    with at(source):
        old_project = Project.load(checkout.folder)
    if moved := next(_moved_addresses(old_settings, old_project, settings), None):
        raise InputError(f"{moved}. Merge that change by itself first.")
    old_name = todays.name
    if name is None and len(old_project.experiments) == 1:
        [old_name] = old_project.experiments  # Renaming an experiment must not drop its test.
    is_new = old_name not in old_project.experiments
    old = todays if is_new else find(old_project, old_name, source)

    test = old.entry.model_copy(update=_safeguards_of_both(old, todays))
    test = test.model_copy(update=todays.entry.model_dump(include=set(_TODAYS)))
    before = Written(todays.name, test, f"{source}, experiments.{old_name}")
    after = todays._replace(entry=test.model_copy(update={"baseline": todays.entry.baseline}))

    own_judges = {} if is_new else dict.fromkeys(_judges(old, old_settings), checkout.folder)
    folders = dict.fromkeys(_judges(todays, settings), settings.folder) | own_judges
    judges = settings.project.judges | ({} if is_new else old_project.judges)
    theirs = settings.project if is_new else old_project
    merge_base = replace(
        old_settings,
        folder=checkout.folder,
        given_project=theirs.model_copy(update={"judges": judges}),
        judge_folders=folders,
    )
    providers = _at_old_prices(settings.project, old_project)
    today = replace(
        settings,
        given_project=settings.project.model_copy(
            update={"judges": judges, "providers": providers}
        ),
        judge_folders=folders,
        merge_base=merge_base,
    )
    return Versions(before, after, todays, today, is_new)


def check_code(checkout: Checkout, settings: Settings, before: Variant, after: Variant) -> None:
    """Refuse a baseline or a judge of the merge base that would run today's code."""
    assert settings.merge_base
    old = settings.merge_base
    if isinstance(before.spec, Endpoint) and before.spec == after.spec:
        raise InputError(
            f"Both sides would ask {before.spec.definition}, and git cannot put a server back to "
            "the merge base. Run the agent as a function or a command, or compare two addresses "
            "with `candidates`."
        )
    entries: list[Entry] = [old.project.tools[name] for name in before.tool_handlers]
    if before.agent and not isinstance(before.spec, Endpoint):
        entries.append(entry_of(before, old))
    for name, folder in settings.judge_folders.items():
        if folder == checkout.folder and name in old.project.judges:
            entries.append(old.project.judges[name])
        elif folder == checkout.folder and name.startswith("python:"):
            entries.append(Entry(function=name.removeprefix("python:")))
    for entry in entries:
        if entry.function or getattr(entry, "command", None):
            refuse_outside_code(checkout, entry, old)


def _safeguards_of_both(old: Written, todays: Written) -> dict[str, list[str]]:
    """One that has changed under its name is kept beside the old one, under another name."""
    taken = {split_name(text)[0] for text in (*old.entry.musts, *old.entry.guards)} - {None}

    def both(before: Sequence[str], now: Sequence[str]) -> list[str]:
        added = [split_name(text) for text in now if text not in (*before, NONE)]
        renamed = [(f"{name} now" if name in taken else name, judge) for name, judge in added]
        return [*before, *(f"{name}={judge}" if name else judge for name, judge in renamed)]

    return {
        "musts": both(old.entry.musts, todays.entry.musts),
        "guards": both(old.entry.guards, todays.entry.guards),
    }


def _at_old_prices(now: Project, old: Project) -> dict[str, ProviderEntry]:
    """A pull request could otherwise pass a guard on cost by declaring a lower price."""
    providers = dict(now.providers)
    for name in now.providers.keys() & old.providers.keys():
        ours, theirs = now.providers[name], old.providers[name]
        prices = {"price": theirs.price or ours.price, "prices": ours.prices | theirs.prices}
        providers[name] = ours.model_copy(update=prices)
    return providers


def _judges(written: Written, settings: Settings) -> list[str]:
    entry = written.entry
    goal = entry.judge or settings.get("JUDGE_MODEL") or ""
    return [goal, *(split_name(text)[1] for text in (*entry.musts, *entry.guards))]


def _moved_addresses(old: Settings, old_project: Project, now: Settings) -> Iterator[str]:
    """A pull request could otherwise send the keys elsewhere, or have its own server judge it."""
    names = {name for each in (old, now) for layer in each.layers.values() for name in layer}
    for name in sorted(names):
        if (name.endswith("_URL") or name == "JUDGE_MODEL") and old.get(name) != now.get(name):
            yield f"{name} is not what it was at the merge base"
    for name, target in now.project.targets.items():
        if name in old_project.targets and old_project.targets[name].upstream != target.upstream:
            yield f"{FILE}, targets.{name}: Its upstream is not that of the merge base"
    for name, entry in now.project.providers.items():
        before = old_project.providers.get(name)
        if before is None and not old_project.experiments:
            continue
        if before is None or any(getattr(before, f) != getattr(entry, f) for f in _PROVIDER_FIELDS):
            place = f"{FILE}, providers.{name}"
            yield f"{place}: Its address, key or headers are not those of the merge base"
