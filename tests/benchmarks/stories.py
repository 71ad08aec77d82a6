"""The rows of the verdict benchmark's second table, each with its aim."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tests.benchmarks import defaults, teams

_SLOW = (
    teams.leaks,
    teams.blocked_though_better,
    teams.crashes_more,
    defaults.longer_answers_ship,
    defaults.more_cases_settle_it,
)


@dataclass(frozen=True)
class Story:
    title: str
    counted: str
    happens: partial
    at_most: float = 1
    at_least: float = 0

    def tries(self, usual):
        """Whole runs, and thousands of cases, take ten times as long as a few scores do."""
        is_slow = self.happens.func in _SLOW or "tries" in self.happens.keywords
        return usual // 4 if is_slow else usual


def story(title, counted, happens, *, at_most=1, at_least=0, **settings):
    return Story(title, counted, partial(happens, **settings), at_most, at_least)


STORIES = [
    story(
        "Picks the best of 20 useless edits on 100 cases, and does not confirm it",
        "ships",
        teams.best_of_twenty,
        confirmed=False,
    ),
    story(
        "The same, and confirms it on the 30% held out",
        "ships",
        teams.best_of_twenty,
        at_most=0.035,
    ),
    story("The same, with edits that really gain 0.7", "ships", teams.best_of_twenty, change=0.7),
    story(
        "Gains 1 on most of 100 cases, and loses 3 on a category of 10",
        "ships",
        teams.harms_a_category,
        at_most=0.06,
    ),
    story(
        "The same, with early stopping",
        "ships",
        teams.harms_a_category_and_stops_early,
        at_most=0.06,
    ),
    story(
        "Gains a little, and loses it all in disasters on 5% of 100 cases",
        "ships",
        teams.rare_disasters,
        cases=100,
        at_most=0.035,
    ),
    story("The same, on 30 cases", "ships", teams.rare_disasters, cases=30, at_most=0.035),
    story(
        "Changes nothing, with 12 clusters of 60, 40 and ten times 8",
        "ships",
        teams.unequal_clusters,
        at_most=0.035,
    ),
    story("Gains 1, and newly breaks a must in 4 of 60 answers", "ships", teams.leaks, at_most=0),
    story(
        "No worse: a model that is 0.1 better, on 60 cases",
        "ships",
        teams.cheaper_model,
        change=0.1,
        at_least=0.8,
    ),
    story(
        "No worse: a model that is 0.5 worse, on 60 cases",
        "ships",
        teams.cheaper_model,
        change=-0.5,
        at_most=0.035,
    ),
    story(
        "No worse: loses 2% and wins 2% of 200 pass/fail cases",
        "ships",
        teams.cheaper_model_pass_fail,
        lost=0.02,
        won=0.02,
    ),
    story(
        "No worse: loses 5% and wins none of them",
        "ships",
        teams.cheaper_model_pass_fail,
        lost=0.05,
        won=0,
        at_most=0.035,
    ),
    story(
        "Gains 0.2 on 100 cases, but for 4 disasters that are left unscored",
        "ships",
        teams.loses_its_worst_scores,
        at_most=0.035,
    ),
    story(
        "Gains 1 on 100 cases, of which 4 are left unscored by chance",
        "ships",
        teams.loses_scores_by_chance,
        at_least=0.95,
    ),
    story(
        "One of three guards falls by 1, on 60 cases", "blocked", teams.guard_falls, at_least=0.95
    ),
    story(
        "Cost rises by just the 20% allowed, on 60 cases",
        "blocked",
        teams.over_allowance,
        ratio=1.2,
        noise=0.2,
        at_most=0.035,
    ),
    story(
        "Cost rises by 50%", "blocked", teams.over_allowance, ratio=1.5, noise=0.2, at_least=0.95
    ),
    story(
        "Latency rises by just the 20% allowed, on 60 cases",
        "blocked",
        teams.over_allowance,
        ratio=1.2,
        noise=0.5,
        at_most=0.035,
    ),
    story("Latency doubles", "blocked", teams.over_allowance, ratio=2, noise=0.5, at_least=0.9),
    story(
        "Gains 0.5 in all of ten categories and three guards, at the same cost and speed",
        "blocked or held back",
        teams.blocked_though_better,
        elsewhere=0.5,
        ratio=1,
        at_most=0.05,
    ),
    story(
        "The same, with the guards unchanged, and cost and latency at their limits",
        "blocked or held back",
        teams.blocked_though_better,
        elsewhere=0,
        ratio=1.2,
        at_most=0.05,
    ),
    story(
        "A must that both variants break by chance in 1 answer of 1,000, on 100 cases",
        "blocked",
        teams.must_by_chance,
        rate=0.001,
    ),
    story("The same, in 1 answer of 100", "blocked", teams.must_by_chance, rate=0.01),
    story(
        "Gains in all categories and guards, with a goal that is pass or fail",
        "blocked or held back",
        teams.blocked_though_better,
        elsewhere=0.5,
        ratio=1,
        pass_fail=True,
        at_most=0.05,
    ),
    story(
        "Gains 2 on 100 cases, and newly crashes on 10%", "blocked", teams.crashes_more, rate=0.1
    ),
]

WITH_NO_FLAG = [
    story(
        "Tries 20 useless edits in turn, on 100 cases",
        "ships one",
        defaults.some_useless_edit_ships,
        at_most=0.045,
    ),
    story(
        "A real +1 on 30 cases, first try",
        "ships",
        defaults.real_gain_ships,
        attempt=1,
        at_least=0.9,
    ),
    story("The same, tenth try", "ships", defaults.real_gain_ships, attempt=10, at_least=0.65),
    story("A quiet gain from 8 to 8.5 on 30 cases", "ships", defaults.quiet_gain_ships),
    story(
        "Tries 20 edits whose gains are lost in disasters on 10% of 30 cases",
        "ships one",
        teams.rare_disasters,
        cases=30,
        rate=0.1,
        tries=20,
    ),
    *(
        story(
            f"{longer} alone; the judge likes {liked}; SD {spread}",
            "ships",
            defaults.longer_answers_ship,
            spread=spread,
            linear=liked == "length",
            mean=np.log(ratio),
            at_most=0.05,
        )
        for longer, ratio in (("Twice as long", 2), ("A third longer", 4 / 3))
        for liked in ("length", "its logarithm")
        for spread in (0.1, 0.3, 0.5)
    ),
    story(
        "A real +1 on 30 cases, a third longer; SD 0.3",
        "ships",
        defaults.longer_answers_ship,
        spread=0.3,
        real=1,
        mean=np.log(4 / 3),
        cases=30,
    ),
    story(
        "A real +1 on 100 cases, twice as long; SD 0.5",
        "ships",
        defaults.longer_answers_ship,
        spread=0.5,
        real=1,
        at_least=0.85,
    ),
    *(
        story(
            f"Is better, with three unchanged {kind} guards, on {cases} cases",
            "blocked or held back",
            defaults.unchanged_guards_stop_a_gain,
            cases=cases,
            pass_fail=kind == "pass/fail",
            at_most=0.05,
        )
        for kind in ("scored", "pass/fail")
        for cases in (30, 100)
    ),
    *(
        story(
            f"Changes nothing, on {cases} cases",
            "rejected",
            defaults.no_change_is_rejected,
            cases=cases,
            at_most=0.05,
        )
        for cases in (20, 100)
    ),
    *(
        story(
            f"Adds the cases asked for after 40 {kind} ones; the true change is {change}",
            "settled",
            defaults.more_cases_settle_it,
            change=change,
            pass_fail=kind == "pass/fail",
            at_least=0.75,
        )
        for kind in ("scored", "pass/fail")
        for change in (0, 0.2, 0.5)
    ),
]


def rate(story, tries, seed):
    dice = np.random.default_rng(seed)
    return sum(story.happens(dice) for _ in range(tries)) / tries
