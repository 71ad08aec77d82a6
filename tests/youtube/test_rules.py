import pytest
from hypothesis import given
from hypothesis import strategies as st

from sip_bench.core.records import Answer, Case
from sip_bench.youtube.judges import by_rules
from sip_bench.youtube.records import Prediction, VideoTruth


def judged(predicted, verdict, real):
    truth = VideoTruth(
        **dict.fromkeys(["relative_views", "engagement", "sentiment"]),
        video_id="v",
        title="A video",
        tier="high" if real > 50 else "low",
        views=1,
        percentile=real,
        title_baseline=50,
    )
    said = Prediction(reasons=[], predicted_percentile=predicted, verdict=verdict)
    return by_rules(Case(id="v", text="", input={}, truth=dict(truth)), Answer(output=dict(said)))


@pytest.mark.parametrize(
    ("predicted", "verdict", "real", "dimensions", "total"),
    [
        (90, "go", 90, [10, 10, 10], 10),
        (100, "go", 0, [1, 1, 10], 2.8),
        (100, "skip", 100, [10, 1, 1], 4.6),
        (50, "revise", 10, [6.4, 5.5, 10], 6.76),
        (60, "go", 80, [8.2, 10, 10], 9.28),
        (40, "skip", 20, [8.2, 10, 5.5], 8.38),
    ],
)
def test_the_three_dimensions_are_weighed_40_40_20(predicted, verdict, real, dimensions, total):
    result = judged(predicted, verdict, real)
    assert [dimension.score for dimension in result.dimensions.values()] == dimensions
    assert result.value == total


@given(st.floats(0, 100), st.sampled_from(["go", "revise", "skip"]), st.floats(0, 100))
def test_every_score_is_on_the_scale(predicted, verdict, real):
    assert 1 <= judged(predicted, verdict, real).value <= 10


@pytest.mark.parametrize("predicted", [-1, 150, float("nan"), True])
def test_a_prediction_that_is_no_percentile_cannot_be_made(predicted):
    with pytest.raises(ValueError, match="predicted_percentile"):
        judged(predicted, "go", 90)
