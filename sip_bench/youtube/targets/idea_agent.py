"""The built-in agent: three analyses at once, then a final report. Reasons come before scores."""

from typing import Literal

from pydantic import BaseModel, Field

from sip_bench.core.records import Answer, Json, Variant
from sip_bench.llm.caller import Caller, together
from sip_bench.llm.structured import Percent
from sip_bench.prompts.templates import as_data, fill
from sip_bench.targets.protocol import Target, TrialStep, request_of
from sip_bench.youtube.records import IdeaInput, IdeaVerdict
from sip_bench.youtube.targets import personas
from sip_bench.youtube.targets.briefing import briefing

_ANALYSES = ("topic-fit", "audience-resonance", "risk-assessment")


class TopicFit(BaseModel):
    reasoning: str
    score: Percent


class Reaction(BaseModel):
    persona: str
    reaction: str
    interest: Percent


class AudienceResonance(BaseModel):
    reactions: list[Reaction] = Field(min_length=3, max_length=5)
    reasoning: str
    score: Percent


class Risk(BaseModel):
    name: str
    evidence: str
    severity: Literal["low", "medium", "high"]


class RiskAssessment(BaseModel):
    risks: list[Risk] = Field(max_length=6)
    summary: str


class FinalReport(BaseModel):
    reasons: list[str] = Field(min_length=1, max_length=6)
    predicted_percentile: Percent
    verdict: IdeaVerdict


async def _answer(case_input: Json, variant: Variant, caller: Caller) -> Answer:
    return await forecast(IdeaInput(**case_input), variant, caller)


async def forecast(case: IdeaInput, variant: Variant, caller: Caller) -> Answer:
    facts = briefing(case)

    async def step(name: str, shape: type[BaseModel], findings: Json) -> Json:
        values = facts | {key: as_data(finding) for key, finding in findings.items()}
        request = request_of(variant, fill(variant.prompts[name], values))
        return (await caller.ask(name, request, shape)).model_dump()

    audience = await personas.draw_personas(facts, variant, caller)
    fit, resonance, risks = await together(
        step("topic-fit", TopicFit, {}),
        step("audience-resonance", AudienceResonance, {"personas": audience}),
        step("risk-assessment", RiskAssessment, {}),
    )
    findings = {"topic_fit": fit, "audience_resonance": resonance, "risk_assessment": risks}
    report = await step("final-report", FinalReport, findings)
    return Answer(output=report | findings)


def _steps(variant: Variant, case_input: Json) -> list[TrialStep]:
    def step(name: str, stage: str | None = None) -> TrialStep:
        return TrialStep(name, variant.model, variant.prompts.get(name), stage)

    drawing = step(personas.STEP)._replace(model=variant.options[personas.MODEL])
    return [drawing, *(step(name, "analysis") for name in _ANALYSES), step("final-report")]


IDEA_AGENT = Target(
    name="idea-agent",
    title="Idea agent (built-in)",
    answer=_answer,
    prompts=(personas.STEP, *_ANALYSES, "final-report"),
    switches=(personas.SKIP,),
    settle=personas.settle_options,
    steps=_steps,
)
