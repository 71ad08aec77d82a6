import pytest

from sip_bench.core.errors import CallError
from sip_bench.core.records import Check
from sip_bench.judges import checks, choices, mathematics
from tests.fakes.agents import case, check

CITIES = {"A": "Rome", "B": "New York", "C": "York", "D": "None of the above"}


def passes(name, answer, expected, *, negated=False, options=None):
    given = Check(name=name, negated=negated)
    assert checks.problem_with(given, case({"options": options or {}}, expected=[expected])) is None
    return check([given], answer, expected, options=options).value == 1


@pytest.mark.parametrize(
    ("letter", "answers"),
    [
        ("C", ["C", "**C**", "c", "(C)", "C.", "Option C", "C) York", "C. It is older.", "[C]"]),
        ("C", ["Answer: C", "**Answer:** C", "The answer is (C).", r"So $\boxed{\text{C}}$"]),
        ("C", ['{"answer": "C"}', "<answer>C</answer>", "答案是C", "I would choose C, as it fits"]),
        ("C", ["A is wrong, and B too.\nThe correct option is C because", "So C is correct."]),
        ("C", ["The answer is A. No, wait: the answer is C", "Let me think.\n\nC", "Answer:\nC"]),
        ("C", ["A. no\nB. no\nC. yes\n\nFinal answer: C", "It must be (C), surely"]),
        ("C", ["The answer is C, a city", "The answer is C and I am sure", "A. no\nC. yes\nC"]),
        ("C", ["It's C.", "I think it is **C**", "The answer is C. Yes, it is C!"]),
        (None, ["The answer is A. So it's C.", "I don't think it's C."]),
        (None, ["The answer is B. Actually, C.", "Answer: B\n\nCorrection: C", "Answer: B? No."]),
        (None, ["Answer: B; C", "Answer: B C", "Answer: B or York", "(B) can be eliminated"]),
        (None, ["B: no, C: yes", "A: too small; C: fits", "Answer: B: no. C: yes"]),
        ("C", ["The answer is C. I really think so.", "Answer: A. Wait, no, it's C."]),
        ("D", ["Answer: D", "A tricky one. Answer: D", "The incorrect answer is A. Answer: D"]),
        ("A", ["A", "Answer: A", "The answer is A because it is", "The answer is A, not B"]),
        (None, ["", "A cat sat", "I think so", "The answer is a city", "A or B", "A, B", "Z"]),
        (None, ["Answer: A or C", "Answer: A, C", "Answer: (A) and (C)", "Answer: A/C", "AC"]),
        (None, ["A. Rome\nB. New York\nC. York", "A\nB\nC", r"\boxed{A} or \boxed{C}", "C++"]),
        (None, ["The answer is not C", "It is not (C)", "C is not correct", "(A) or maybe (C)"]),
        (None, ["Answer: Canada", "The answer is C.S. Lewis", "Answer: either A or C"]),
    ],
)
@pytest.mark.parametrize("options", [{}, CITIES])
def test_the_letter_that_an_answer_picks(letter, answers, options):
    assert {a: got for a in answers if (got := choices.picked(a, options)) != letter} == {}


@pytest.mark.parametrize(
    ("answer", "letter"),
    [
        ("york.", "C"),
        ("It is New York, I believe", "B"),
        ("The answer is York.", "C"),
        ("none of the above", "D"),
        ("Rome or York", None),
        ("It is not York", None),
        ("A. York", None),
        ("Anything except York", None),
        ("Some say the answer is A, but it is really York.", None),
        ("E", None),
    ],
)
def test_an_option_may_be_picked_by_its_text(answer, letter):
    assert choices.picked(answer, CITIES) == letter


@pytest.mark.parametrize("expected", ["C", "(C)", "c", "York", "C. York"])
def test_choice_takes_the_expected_option_by_letter_or_text(expected):
    results = [passes("choice", answer, expected, options=CITIES) for answer in ("**C**", "B")]
    assert results == [True, False]


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (
            r"4\sqrt{5}",
            [r"$\sqrt{80}$", "4√5", "It is 4*sqrt(5).", r"So \boxed{2\sqrt{20}} cm, by 3 steps"],
            [r"9\sqrt{5}", "4", "5", "I do not know.", r"$4\sqrt{5}$ or $3$", r"\boxed{\foo{4}}"],
        ),
        (
            "4",
            ["4.0", "x = 4", "The answer is **4** apples, after 3 tries.", r"\(\frac{8}{2}\)", 4],
            [r"4\sqrt{5}", "The answer is 4 sqrt(5)", "4π", r"\boxed{4t}", "3 or 4", "4 million"],
        ),
        ("4", ["2 + 2 = 4", "She pays $2 each, so $4."], [r"\boxed{3} or \boxed{4}", "4!", "-4"]),
        ("4", ["It is 4, not 3.", "$4$ and not $5$"], ["It is not 4.", "It can't be $4$", "x > 4"]),
        ("4", ["2 squared", "1 plus 3"], ["4 squared", "minus 4", "3 to 4", "more than 4"]),
        ("4", ["The answer is 5. No wait, it is 4."], ["The answer is 4. No wait, it is 5."]),
        ("4", [r"\boxed{4\mathrm{kg}}"], [r"\boxed{4\mathrm{i}}", r"\boxed{4\text{ million}}"]),
        (r"We add. So $\boxed{\frac12}$, in 2 steps.", ["0.5", "1/2", r"50\%"], ["2", "0.51"]),
        ("x^2+2x+1", ["The answer is (x + 1)**2.", "$(1+x)^2$"], ["1", "x^2+1", "(y+1)^2"]),
        (r"(3, \frac{\pi}{2})", [r"\boxed{\left(3, \pi/2\right)}"], [r"(\pi/2, 3)", "3"]),
        ("0.0000001", ["10^-7"], ["0.0000002", "0"]),
        ("Nine times two.\n#### 18", [r"\boxed{18 \text{ m}^2}", r"$18^\circ$"], ["180"]),
        ("2400000", ["2 400 000", "2,400,000", "2.4 million"], ["400"]),
        (r"\text{Evelyn}", ["Evelyn", r"\boxed{\text{Evelyn}}"], ["Lyneve"]),
    ],
)
def test_math_passes_what_is_equal_and_nothing_else(expected, right, wrong):
    assert [answer for answer in right if not passes("math", answer, expected)] == []
    assert [answer for answer in wrong if passes("math", answer, expected)] == []


@pytest.mark.parametrize(
    ("name", "expected", "other", "unclear"),
    [("choice", "A", "B", "A or B"), ("number", "5", "6", "2^5"), ("math", "5", "6", r"$\foo{$")],
)
def test_what_is_not_understood_passes_no_negated_check_either(name, expected, other, unclear):
    assert [passes(name, a, expected, negated=True) for a in (other, unclear)] == [True, False]


def test_an_expected_answer_that_is_no_mathematics_leaves_the_trial_unscored():
    with pytest.raises(CallError, match="the expected answer cannot be read"):
        passes("math", "4", r"\boxed{\foo{4}}")


def test_a_comparison_that_never_ends_leaves_the_trial_unscored(monkeypatch):
    monkeypatch.setattr(mathematics._pool(), "_timeout", 0.5)
    with pytest.raises(CallError, match="timed out"):
        passes("math", r"9^{9^{9^{9}}}", "4")
