"""Voting blind, asking a model to vote, and checking a judge's scores."""

from sip_bench.api.workspace import on_database
from sip_bench.review import ballots, contests, pairwise, standings
from sip_bench.review.ballots import Ballot, Choice, favourite, line_up, next_ballot
from sip_bench.review.contests import Contest, contender, of_runs
from sip_bench.review.standings import Ranking, judge_against_people, ranking
from sip_bench.stats.agreement import FEW_CASES, Agreement
from sip_bench.stats.bradley_terry import FEWEST_CLUSTERS, Standing
from sip_bench.store import votes as stored
from sip_bench.store.votes import Ruling, Vote

of_side_by_side = on_database(contests.of_side_by_side)
vote = on_database(stored.add)
undo_vote = on_database(stored.undo)
rename_voter = on_database(stored.rename_voter)
votes_by = on_database(stored.count_by)
votes = on_database(stored.of_contest)
cast_by = on_database(ballots.cast_by)
choose_best = on_database(ballots.choose_best)
call_even = on_database(ballots.call_even)
rulings = on_database(stored.rulings)
judging_cost = on_database(stored.judging_cost)
