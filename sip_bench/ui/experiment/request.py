"""All that the form asks for, and the experiment that it plans."""

from dataclasses import dataclass, replace

from sip_bench.core.records import Json, Prompt, Suite
from sip_bench.experiments import planning
from sip_bench.experiments.planning import MOST_MODELS, Asked, ExperimentPlan
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.ui.experiment.sides import Side
from sip_bench.ui.experiment.variants import Variants


@dataclass(frozen=True)
class ExperimentRequest:
    suite: Suite
    variants: Variants
    shared: Json
    """The fields of `RunOptions` that are the same for every variant."""

    @property
    def baseline_alone(self) -> bool:
        """With no change to compare, a first run only sets the baseline."""
        return not (self.variants.differ or self.variants.stored)

    def plan(self, ws: Workspace, **changes: object) -> ExperimentPlan:
        baseline, stored, sides, _ = self.variants
        shared = self.shared | changes | {"baseline": stored and stored.id}
        first = None if stored else Asked(self._options(baseline, shared)[0], "Baseline")
        if first and self.baseline_alone:
            return planning.plan(ws, self.suite, [first], named_code_only=True)
        candidates = [
            Asked(options, side.name or f"Candidate {number}")
            for number, side in enumerate(sides, 1)
            for options in self._options(side, shared)
        ]
        # A list of models often starts with the baseline's, which is then left out.
        distinct = len(candidates) > 1
        planned = planning.plan(
            ws, self.suite, candidates, first, named_code_only=True, distinct=distinct
        )
        models = {each.run.variant.model for each in planned.runs}
        is_pick = len(sides) == 1 and 1 < len(sides[0].models) <= MOST_MODELS
        if is_pick and len(models) == len(planned.runs) and not shared.get("stop_early"):
            return planned.with_(picks=True, title=f"A pick of {len(models)} models")
        return planned

    def with_prompts_saved(self, ws: Workspace) -> "ExperimentRequest":
        """Keep each typed text as a version, by which its run is then named and promoted."""

        def saved(prompt: Prompt) -> Prompt:
            is_new = prompt.source == "local" and prompt.version is None
            return ws.prompts.save(prompt.name, prompt.text) if is_new else prompt

        baseline, *candidates = (
            replace(side, prompts={name: saved(prompt) for name, prompt in side.prompts.items()})
            for side in (self.variants.baseline, *self.variants.candidates)
        )
        return replace(
            self, variants=self.variants._replace(baseline=baseline, candidates=candidates)
        )

    def _options(self, side: Side, shared: Json) -> list[RunOptions]:
        found = []
        for variant in side.variants(self.variants.baseline):
            label = f"{side.name}, {variant.model}" if side.name and side.models[1:] else side.name
            found.append(RunOptions(**dict(variant), **shared, label=label or None))
        return found
