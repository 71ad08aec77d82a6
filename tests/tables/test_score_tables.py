import pytest

from sip_bench.core.errors import InputError
from sip_bench.runs.result_files.score_tables import read_scores
from sip_bench.tables.files import File


def read(name, text, **columns):
    return [(r.id, r.score, r.length) for r in read_scores(File(name, text.encode()), columns)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,score,length\né,1,"1,200"\nb,0,85'),
        ("a.csv", "id;passed;length\ne\u0301;PASS;1.200\nb;FAIL;85"),
        ("a.csv", "id,score,length\né,1,1200\nb,0,85\nAverage,0.5,"),
        (
            "a.json",
            '[{"id": "é", "score": 1, "length": 1200}, {"id": "b", "score": 0, "length": 85}]',
        ),
        (
            "a.jsonl",
            '{"doc_id": "é", "correct": true, "length": 1200}\n'
            '{"doc_id": "b", "correct": false, "length": 85}',
        ),
    ],
)
def test_a_table_of_scores_as_other_tools_write_it(name, text):
    assert read(name, text) == [("é", 1, 1200), ("b", 0, 85)]


def test_a_case_that_is_named_total_stays_and_a_length_in_words_is_passed_over():
    rows = read("a.csv", "id,score,length\na,2,short\ntotal,7,long")
    assert rows == [("a", 2, None), ("total", 7, None)]


def test_columns_under_other_names_can_be_chosen():
    with pytest.raises(InputError, match="--column id=HEADER"):
        read("a.csv", "ticket,points\nt,3")
    assert read("a.csv", "ticket,points\nt,3", id="ticket", score="points") == [("t", 3, None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,model,turn,score\n1,a,1,5\n1,a,2,6\n1,b,1,7", "3 rows differ in model, turn"),
        ("id,score\n1,\n2,", 'column "score" of a.csv is empty in every row'),
    ],
)
def test_a_table_that_cannot_be_one_run_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", text)
