"""Choosing a channel's test videos, and those of them that are held out."""

from dataclasses import dataclass

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.text import count, fingerprint
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.videos import Channel
from sip_bench.youtube.suites import performance
from sip_bench.youtube.suites.performance import FEWEST_PER_TIER, RankedUploads, Upload, rank


@dataclass(frozen=True)
class Selection:
    channel: Channel
    ranking: RankedUploads
    tests: list[Upload]
    """The test videos, from oldest to newest."""
    held_out: set[str]
    """The ids of the newest tests, which are therefore in no history of the others."""
    notes: list[str]


def select(channel: Channel, recipe: Recipe) -> Selection:
    """Choose as many hits as flops, by a hash, so that a larger sample holds any smaller one."""
    ranking = rank(channel, recipe.tiers)
    size = _cases_per_tier(channel, ranking, recipe)

    def priority(upload: Upload) -> tuple[bool, str]:
        return ranking.is_early(upload), fingerprint(recipe.seed, upload.video.id)

    hits, flops = (sorted(t, key=priority) for t in (ranking.tier("high"), ranking.tier("low")))
    tests = hits[:size] + flops[:size]
    tests.sort(key=lambda upload: (upload.moment, upload.video.id))
    notes = [*channel.notes, *ranking.left_out, *ranking.notes]
    if size < (asked := recipe.cases_per_tier):
        notes.append(f"Its videos supply {size:,} cases per tier, not the {asked:,} asked for.")
    if thin := sum(map(ranking.is_early, tests)):
        wanted = performance.WANTED_EARLIER
        notes.append(f"Fewer than {wanted} earlier uploads for {count(thin, 'case')}.")
    return Selection(channel, ranking, tests, _newest(tests, recipe.holdout), notes)


def _cases_per_tier(channel: Channel, ranking: RankedUploads, recipe: Recipe) -> int:
    asked = recipe.cases_per_tier
    most = ranking.most_per_tier(skip_earliest=recipe.skip_earliest)
    if most >= min(asked, FEWEST_PER_TIER):
        return min(asked, most)
    usable = sum(result.percentile is not None for result in ranking.performance.values())
    has = f"{channel.title} has {count(usable, 'usable video')}"
    if not most:
        cause = f"{has}: too few, or too alike in views, to have hits and flops."
        raise InputError(" ".join([cause, *ranking.left_out, "Use a larger channel."]))
    cause = f"{has}: enough for {count(most, 'case')} per tier, not {asked:,}."
    advice = f"Ask for fewer ({option('cases_per_tier', most)}), or use a larger channel."
    raise InputError(" ".join([cause, *ranking.left_out, advice]))


def _newest(tests: list[Upload], share: float | None) -> set[str]:
    if not share:
        return set()
    number = min(max(1, round(share * len(tests))), len(tests) - 1)
    return {test.video.id for test in tests[-number:]}
