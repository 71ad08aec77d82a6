"""A help desk whose judge lacks one of people's rules, and models that know the script."""

import random

import sip_bench
from sip_bench.core.records import Metric, ModelJudge
from tests.fakes.coach import finished_run, new_suite
from tests.fakes.models import shape_of, text_of
from tests.improve.shop import tagged
from tests.workspaces import built_in

RULE = "An answer that promises a refund scores 2."
_FAULT = "I promise a refund"


def quality(answer, *, knows_the_rule):
    return 2 if knows_the_rule and _FAULT in answer else int(answer.split()[-1])


def labelled_desk(db, seed=0, pairs=40, name="desk"):
    """Return a candidate whose sample is labelled. Three answers in ten break the rule."""
    dice = random.Random(seed)
    suite = new_suite(db, [f"Ticket {seed}-{n}" for n in range(max(pairs, 40))], name)
    fields = {"metrics": [Metric(judge=ModelJudge(name="x/judge", prompt=built_in("case-judge")))]}
    for side in ("Old", "New"):
        answers = [
            f"{side}. {_FAULT if dice.random() < 0.3 else 'Sorry'}. {dice.choice([5, 8, 9])}"
            for _ in range(suite.case_count)
        ]
        scores = [quality(answer, knows_the_rule=False) for answer in answers]
        run = finished_run(db, suite, f"x/{side.lower()}-model", answers, scores, **fields)
        fields["baseline_id"] = run.id
    rows = sip_bench.export_labels(run.id, count=pairs)
    labels = [row | {"score": quality(row["answer"], knows_the_rule=True)} for row in rows]
    sip_bench.import_labels(run.id, labels, by="a script")
    return run


class Desk:
    """`slips` is the share of grades that are a point off, and `finds` how often a rewrite that is
    shown the fault adds the rule.
    """

    def __init__(self, seed=0, *, slips=0.0, finds=1.0):
        self.seed, self.slips, self.finds = seed, slips, finds

    def __call__(self, body):
        dice = random.Random(f"{self.seed} {text_of(body)}")
        if shape_of(body):
            score = quality(tagged(body, "answer"), knows_the_rule=RULE in text_of(body))
            slip = dice.choice([-1, 1]) if dice.random() < self.slips else 0
            return {"reason": "It is polite.", "score": score + slip}
        shown = any(_FAULT in case["answer"] for case in tagged(body, "cases"))
        added = RULE if shown and dice.random() < self.finds else f"Heed tip {dice.random()}."
        return f"```\n{tagged(body, 'prompt')}\n{added}\n```"
