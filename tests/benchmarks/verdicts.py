"""How often the rule gives each verdict when the truth is known. docs/scorecard.md has the tables.

python -m tests.benchmarks.verdicts [COMPARISONS_PER_ROW]
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np

from sip_bench import compare_scores
from sip_bench.stats.stopping import FINAL_ALPHA, INTERIM_ALPHA, plan_looks, settled
from tests.benchmarks import labels, stories

SEED = 1
SCALE = (1, 10)
VERDICTS = ("DEPLOY", "REJECT", "EQUIVALENT", "INCONCLUSIVE")


@dataclass(frozen=True)
class Setting:
    title: str
    change: float
    cases: int
    draws: tuple[int, ...] = ()
    """How many cases share each persona draw. With none, both runs use the same personas."""
    clustered: bool = True
    """Whether the rule is told which cases share a draw."""
    early: bool = False
    most_deploy: float = 1
    least_deploy: float = 0
    most_used: float = 1


def unchanged(title, cases, **rest):
    return Setting(title, 0, cases, most_deploy=0.035, **rest)


SETTINGS = [
    unchanged("shared personas", 10),
    unchanged("shared personas", 30),
    unchanged("shared personas", 100),
    unchanged("personas drawn per trial", 30, draws=(1,) * 30),
    unchanged("personas drawn per trial", 180, draws=(1,) * 180),
    unchanged("3 clusters of 60", 180, draws=(60,) * 3),
    unchanged("12 clusters of 15", 180, draws=(15,) * 12),
    unchanged("early stopping", 200, early=True),
    unchanged("early stopping, personas drawn per trial", 200, draws=(1,) * 200, early=True),
    unchanged("early stopping, 12 clusters of 15", 180, draws=(15,) * 12, early=True),
    Setting("shared personas", 1, 30, least_deploy=0.90),
    Setting("shared personas", 0.5, 75, least_deploy=0.80),
    Setting("personas drawn per trial", 1, 30, draws=(1,) * 30, least_deploy=0.85),
    Setting("early stopping", 0.5, 200, early=True, most_used=0.5),
    Setting("early stopping", 1, 200, early=True),
    Setting("shared personas", -1, 30),
    Setting("3 clusters of 60, not declared", 0, 180, draws=(60,) * 3, clustered=False),
]


def two_runs(setting, dice):
    """A case's level is 6 ± 2; each run adds ± 1, and each persona draw ± 0.6 to all its cases."""
    level = dice.normal(6, 2, setting.cases)
    order = dice.permutation(setting.cases).tolist()
    for change in (0, setting.change):
        scores = level + change + dice.normal(0, 1, setting.cases)
        if setting.draws:
            scores += np.repeat(dice.normal(0, 0.6, len(setting.draws)), setting.draws)
        yield dict(zip(order, scores.clip(*SCALE)[order].tolist(), strict=True))


def stop_early(baseline, candidate, clusters):
    for look in plan_looks(len(baseline)):
        so_far = [{case: run[case] for case in list(run)[:look]} for run in (baseline, candidate)]
        if settled(*so_far, SCALE, clusters):
            return compare_scores(*so_far, clusters=clusters, alpha=INTERIM_ALPHA)
    return compare_scores(baseline, candidate, clusters=clusters, alpha=FINAL_ALPHA)


def simulate(setting, comparisons, seed):
    """The share of each verdict, and the share of the cases that was used."""
    dice = np.random.default_rng(seed)
    draw_of_case = np.repeat(range(len(setting.draws)), setting.draws).tolist()
    clusters = dict(enumerate(draw_of_case)) if setting.clustered else None
    compare = stop_early if setting.early else compare_scores
    decisions = [compare(*two_runs(setting, dice), clusters=clusters) for _ in range(comparisons)]
    counts = Counter(decision.verdict for decision in decisions)
    used = sum(decision.paired for decision in decisions) / (comparisons * setting.cases)
    return {verdict: counts[verdict] / comparisons for verdict in VERDICTS}, used


def aim(setting):
    if setting.most_deploy < 1:
        return f"DEPLOY ≤ {setting.most_deploy:.1%}"
    if setting.least_deploy:
        return f"DEPLOY ≥ {setting.least_deploy:.0%}"
    return f"used ≤ {setting.most_used:.0%}" if setting.most_used < 1 else ""


def one_score(comparisons):
    """Prints its table, and yields the rows that miss their aims."""
    print(f"| True change | Cases | Setting | {' | '.join(VERDICTS)} | Cases used | Aim |")
    print("|---" * 9 + "|")
    for row, setting in enumerate(SETTINGS):
        shares, used = simulate(setting, comparisons, [SEED, row])
        change = f"{setting.change:+g}" if setting.change else "none"
        figures = " | ".join(f"{share:.1%}" for share in shares.values())
        print(
            f"| {change} | {setting.cases} | {setting.title} | {figures} | {used:.0%} "
            f"| {aim(setting)} |",
            flush=True,
        )
        deploys_as_aimed = setting.least_deploy <= shares["DEPLOY"] <= setting.most_deploy
        if not deploys_as_aimed or used > setting.most_used:
            yield setting.title


def team_stories(told, comparisons):
    print("\n| What a team does | Outcome | Aim |\n|---|---|---|")
    for row, story in enumerate(told):
        rate = stories.rate(story, story.tries(comparisons), [SEED, row])
        goal = f"≥ {story.at_least:.0%}" if story.at_least else ""
        goal = f"≤ {100 * story.at_most:g}%" if story.at_most < 1 else goal
        print(f"| {story.title} | {rate:.1%} {story.counted} | {goal} |", flush=True)
        if not story.at_least <= rate <= story.at_most:
            yield story.title


def main(comparisons=4000):
    missed = list(one_score(comparisons))
    for told in (stories.STORIES, stories.WITH_NO_FLAG):
        missed += team_stories(told, comparisons)
    missed += labels.with_labels(comparisons // 2)
    sys.exit(f"Missed: {missed}" if missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
