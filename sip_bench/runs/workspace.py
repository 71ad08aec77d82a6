"""All that work needs from outside, handed in at the top."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from sip_bench.core.records import Run, Suite
from sip_bench.core.settings import Settings
from sip_bench.prompts.catalogue import PROMPTS, BuiltInPrompt
from sip_bench.prompts.library import Library
from sip_bench.store import suites
from sip_bench.store.database import Database
from sip_bench.suites.domain import Domain


@dataclass(frozen=True)
class Workspace:
    db: Database
    settings: Settings
    domains: Mapping[str, Domain]
    """By the kind of their suites."""

    @property
    def prompts(self) -> Library:
        return Library(self.db, self.settings, catalogue_of(self.domains))

    @property
    def at_merge_base(self) -> Self:
        """Where a baseline runs. That is here, unless a pull request is being tested."""
        return replace(self, settings=self.settings.merge_base or self.settings)

    def side_of(self, run: Run) -> Self:
        return self if run.baseline_id else self.at_merge_base

    def domain(self, of: Suite | Run) -> Domain:
        return self.domains[(suites.of_run(self.db, of) if isinstance(of, Run) else of).kind]


def catalogue_of(domains: Mapping[str, Domain]) -> dict[str, BuiltInPrompt]:
    listed = [*(prompt for domain in domains.values() for prompt in domain.prompts), *PROMPTS]
    return {prompt.name: prompt for prompt in listed}
