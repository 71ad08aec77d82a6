import pytest

from sip_bench.stats import ranking, summary


def test_the_olympic_mean_drops_one_score_at_each_end_of_three_or_more():
    assert summary.trimmed_mean([10, 1, 4, 1, 10]) == 5
    assert summary.trimmed_mean([1, 10, 2]) == 2
    assert summary.trimmed_mean([1, 10]) == 5.5


def test_what_is_undefined_is_none():
    assert summary.mean([]) is summary.trimmed_mean([]) is summary.standard_deviation([5]) is None
    for first, second in [([5], [6, 7]), ([5, 5], [7, 7]), ([0.1 + 0.2, 0.3], [0.7, 0.7])]:
        assert summary.welch_p(first, second) is summary.cohens_d(first, second) is None
    assert summary.paired_effect([0.1 + 0.2, 0.3]) is summary.paired_effect([]) is None
    assert ranking.auc([], [1]) is ranking.tier_accuracy([], []) is None
    assert ranking.spearman([1, 1, 1], [1, 2, 3]) is ranking.spearman([1], [2]) is None


@pytest.mark.parametrize(
    ("effect", "label"), [(0.19, "negligible"), (-0.2, "small"), (0.5, "medium"), (-3, "large")]
)
def test_an_effect_has_its_usual_label(effect, label):
    assert summary.effect_label(effect) == label


def test_ties_count_half():
    assert ranking.percentiles([7, 3, 7, 9]) == [50, 12.5, 50, 87.5]
    assert ranking.auc([2, 3], [2, 1]) == 0.875
    assert ranking.tier_accuracy([80, 50], [20, 70]) == 0.625


def test_a_perfect_auc_on_few_cases_is_still_uncertain():
    few, many = ranking.auc_interval(1, 5, 5), ranking.auc_interval(1, 50, 50)
    assert few[0] < 0.75 < 0.9 < many[0] < few[1] == 1
