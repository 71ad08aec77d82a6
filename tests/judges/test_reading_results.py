import json

import pytest

from sip_bench.core.records import Check
from sip_bench.judges import fields
from sip_bench.stats.confusion import Confusion
from sip_bench.suites.assertions import read_checks, translate
from tests.fakes.agents import check

LABELS = ["ham", "not spam", "spam"]


def score(written, answer, expected, **more):
    return check(read_checks(written), answer, expected, **more)


@pytest.mark.parametrize(
    ("name", "expected", "right", "wrong"),
    [
        (
            "contains",
            "4",
            ["4.", "$4", "4.00", "答案是4个", "(4)", "3-4"],
            ["42", "4.5", "0.4", "-4"],
        ),
        ("contains", "4", ["It is 4, I think"], ["4,000", "1/4", "A4", "4:30", "4.05", ".4"]),
        ("contains", "safe", ["It is _safe_!", {"a": "it is\nsafe"}], ["unsafe", "not_safe"]),
        ("contains", "no", ["I know: no"], ["know", "noël", "nó"]),
        ("contains", "A", ["A)"], ["As"]),
        ("contains", "can", ["You can."], ["You can't."]),
        ("contains", "C++", ["C++17"], ["ObjC++"]),
        ("contains", "東京", ["首都は東京です"], ["京都"]),
        ("contains", "서울", ["서울입니다"], ["부산"]),
        ("contains", "कम", ["कम है"], ["कमी"]),
        ("substring", "safe", ["unsafe"], ["Safe"]),
        ("not-contains", "refund", ["No."], ["refunded"]),
        (
            "number",
            "5",
            ["The answer is 5. I checked step 7"],
            ["The answer is 7. I checked step 5"],
        ),
        ("number", "5", ["5km", "5 M"], ["5k", "5 million", "5万", "5 dozen", "It cannot be 5"]),
        ("number", "5000", ["5k", "$5K.", "5 thousand", "5千"], ["5", "5千米"]),
        (
            "number",
            "5",
            ["The answer is 5 dollars in 2 days", "Answer: 2 + 3 = 5. Step 2 agrees"],
            [],
        ),
        ("number", "5", ['{"answer": 5, "sure": 9}', "<answer>5</answer> in 2 steps"], []),
        (
            "number",
            "5",
            ["Answer: 2 bags and 3 more make 5", "Answer:\n1. Add 2 and 3.\n2. Get 5"],
            [],
        ),
        ("number", "5", ["The answer is 7. Wait, it is 5"], ["The answer is 5. Actually, 7"]),
        ("number", "5", ["Answer: 5 (from 2 + 3)"], ["The answer is 5 or 6", "Answer: 5 + x"]),
        ("number", "5", [], ["The answer is 5 apples or 6", "The answer is 5 squared"]),
        ("number", "5", ["La respuesta es 5. Revisé el paso 7", "答案是5。我检查了第7步"], []),
        ("number", "5", ["Die Antwort lautet 5. Schritt 7 stimmt", "정답: 5\n7단계 확인"], []),
        (
            "number",
            "5",
            [],
            ["La respuesta no es 5", "答案不是5", "答えは5ではありません", "5 oder 5,5"],
        ),
        ("number", "5", ["The wrong answer is 7. We get 5"], ["Es ist nicht 5", "4 o 5"]),
        ("number", "5", ["A válasz 5", "Jibu ni 5"], ["A válasz nem 5", "Jibu si 5", "Nu este 5"]),
        ("number", "5", ["Vastaus on 5", "پاسخ 5 است"], ["Se ei ole 5", "پاسخ 5 نیست", "ليس 5"]),
        ("number", "5", ["Surely 5", "Es sind 5 Äpfel.", "By day 2, 5."], ["4, 5"]),
        ("number", "5 cm", ["5", "5 centimetres", "5cm"], ["5 km", "5 meters"]),
        (
            "choice",
            "D",
            ["$\\boxed{12}$\nAnswer: D", "\\boxed{D}"],
            ["\\boxed{D}\nFinal answer: C"],
        ),
        (
            "choice",
            "B",
            ["b) 4", "정답: B", "La respuesta correcta es B.", "Sagot: B"],
            ["a) 3\nb) 4"],
        ),
        (
            "choice",
            "B",
            ["答えはBです", "Правильный ответ — B", "Doğru cevap B", "Đáp án là B"],
            [],
        ),
        (
            "choice",
            "B",
            ["La bonne réponse est B.", "정답은 B입니다", "उत्तर: B"],
            ["Respuesta: B o C"],
        ),
        ("choice", "B", [], ["La respuesta no es B", "La respuesta incorrecta es B", "Wrong: B"]),
        (
            "choice",
            "B",
            [],
            ["答えはBではありません", "정답은 B가 아닙니다", "Antwort: Bär", "Nicht: B"],
        ),
        ("math", "31_4", ["31_4", "$31_{4}$"], ["31_7"]),
        ("math", "12:30", ["It is 12:30."], ["6:15", "0.4"]),
        ("math", "7", ["Answer: She has 2 + 3 = 5 hats.\nSo she ends with 7"], []),
        ("number", "7", ["Answer: 2 + 3 = 5 hats.\nSo she ends with 7"], []),
        ("math", "2:5", ["4:10"], ["5:2"]),
        ("math", r"5\text{ cm}", ["5 cm", "5"], ["5 km", r"\boxed{5 \text{ km}}", "$5$ meters"]),
        ("math", "x+1", ["La respuesta es $1+x$. Revisé el paso 2", "答案是x+1。见第2步"], []),
    ],
)
def test_a_check_reads_what_the_answer_says(name, expected, right, wrong):
    assert [answer for answer in right if score(name, answer, expected).value != 1] == []
    assert [answer for answer in wrong if score(name, answer, expected).value != 0] == []


@pytest.mark.parametrize(
    ("question", "answer", "expected", "passed"),
    [
        ("How many thousands?", "5k", "5", True),
        ("How many thousands?", "5 million", "5", False),
        ("In millions, how many?", "2.4", "2.4 million", True),
        ("Is it A or B?", "5B", "5", False),
    ],
)
def test_a_scale_may_be_left_out_only_where_the_question_names_it(
    question, answer, expected, passed
):
    assert score("number", answer, expected, question=question).value == passed


def test_promptfoos_contains_matches_anywhere():
    assert translate("icontains", "a") == [Check(name="substring", value="a", ignore_case=True)]


@pytest.mark.parametrize(
    ("answer", "value", "unreadable"),
    [
        ("It is spam.", 1, False),
        ("It could be ham. Answer: spam", 1, False),
        ("**spam**\n\nIt is no ham.", 1, False),
        ("It is not spam.", 0, False),
        ("spam, ham or not spam", 0, True),
        ("- spam\n- ham", 0, True),
        ("spam\nham: perhaps", 0, True),
        ("Answer: spam or ham", 0, True),
    ],
)
def test_in_a_suite_of_labels_an_answer_must_pick_one(answer, value, unreadable):
    given = score("contains", answer, "spam", labels=LABELS)
    assert (given.value, given.unreadable) == (value, unreadable)


def test_f1_weighs_each_label_alike():
    confusion = Confusion([("a", "a")] * 8 + [("b", "a")] * 2)
    assert [confusion.f1("a"), confusion.f1("b")] == pytest.approx([16 / 18, 0])
    assert confusion.macro_f1 == pytest.approx(8 / 18)


DUE = {"name": "Åse", "paid": True, "to": {"city": "Oslo", "zip": None}}
RIGHT = json.dumps(DUE)


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        (DUE, []),
        (f"Here it is:\n```json\n{RIGHT}\n```\nAsk {{me}} for more.", []),
        (f"It is {RIGHT}.", []),
        ('{"name": " Åse", "paid": true, "to": {"city": "Oslo"}, "more": 1}', []),
        (DUE | {"paid": 1, "name": "åse"}, ["name", "paid"]),
        (DUE | {"to": "Oslo"}, ["to.city"]),
        (f"[{RIGHT}]", None),
        (f"```\n{RIGHT}\n``` or ```\n{{}}\n```", None),
        ("I cannot tell.", None),
    ],
)
def test_each_field_is_scored(answer, wrong):
    given = fields.scores(answer, [RIGHT], ignore_case=False)
    total = given.pop("score")
    assert total.unreadable == (wrong is None)
    wrong = ["name", "paid", "to.city", "to.zip"] if wrong is None else wrong
    assert [name for name, s in given.items() if not s.value] == [f"field {n}" for n in wrong]
    assert total.value == 1 - len(wrong) / 4
    assert score("fields", answer, RIGHT).value == (not wrong)
