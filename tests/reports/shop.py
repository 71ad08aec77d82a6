"""Seeded results of a shop's support agent, made with no database and no model."""

import random
from dataclasses import replace

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.records import CaseSummary, Dimension, Prompt, Score
from sip_bench.reports.report import Report
from tests.benchmarks.choices import results_of

TOPICS = {
    "refunds": ("Can I return order {} after a month?", "You can return it within 60 days."),
    "delivery": ("When will order {} arrive?", "It ships within two working days."),
    "repairs": ("The lamp of order {} has a crack. What now?", "The guarantee covers cracks."),
}
POLITE = "You answer a shop's customers. Be polite.\n\n{{input}}"
DIRECT = POLITE.replace("Be polite.", "Give the policy first, then the next step.")


def results(label, pass_rate, cases=90, prompt=POLITE, cost=0.002, answer=None):
    """`answer` is said to every case, if it is given."""
    dice = random.Random(label)
    made = results_of(label, [int(dice.random() < pass_rate) for _ in range(cases)], cost)
    summaries, trials = {}, []
    for n, trial in enumerate(made.trials):
        category, (question, policy) = [*TOPICS.items()][n % len(TOPICS)]
        summaries[trial.case_id] = CaseSummary(
            id=trial.case_id,
            text=question.format(n),
            category=category,
            truth={"expected": [policy]},
        )
        value = trial.score.value
        reason = Dimension(score=value, reason="It states the policy." if value else "No policy.")
        output = answer or (f"Thank you for asking. {policy}" if value else "See our website.")
        scores = {"score": Score(value=value, dimensions={"exact": reason})}
        trials.append(trial.model_copy(update={"output": output, "scores": scores}))
    prompts = {"prompt": Prompt(name="prompt", text=prompt, source="file")}
    variant = made.run.variant.model_copy(update={"model": "acme/large", "prompts": prompts})
    run = made.run.model_copy(update={"variant": variant})
    suite = made.suite.model_copy(update={"name": "Support"})
    return replace(made, run=run, suite=suite, cases=summaries, trials=trials)


def report(candidate, baseline=None):
    return Report.of(DOMAINS["cases"], candidate, baseline)


def comparison(cases=90, answer=None):
    baseline = results("In production", 0.6, cases, answer=answer)
    return report(results("Policy first", 0.85, cases, DIRECT, 0.0016, answer), baseline)
