from pathlib import Path

import pytest

from sip_bench.core.errors import InputError
from sip_bench.suites.case_files import CaseOptions, read_cases
from sip_bench.tables.files import File


def read(configuration, options=None, **files):
    Path("project/tests").mkdir(parents=True, exist_ok=True)
    Path("project/promptfooconfig.yaml").write_text(f"providers: [a]\n{configuration}")
    for name, text in files.items():
        Path("project/tests", name.replace("_", ".")).write_text(text)
    return read_cases(File.read("project/promptfooconfig.yaml"), {}, options)


def test_tests_in_other_files_are_followed_with_the_defaults():
    found = read(
        "defaultTest: file://tests/default.yml\n"
        "tests: [file://tests/a.csv, 'file://tests/*.yaml', {vars: {q: 'file://tests/d.txt'}}]",
        default_yml="assert: [{type: not-contains, value: sorry}]",
        a_csv="q,__expected\nA,contains: 1",
        b_yaml="- {vars: {q: B}}",
        c_yaml="- {vars: {q: C}}",
        d_txt="D\n",
    )
    assert [case.input["input"] for case in found.cases] == list("ABCD")
    polite = {"name": "substring", "value": "sorry", "negated": True}
    assert found.cases[0].truth["checks"] == [polite, {"name": "substring", "value": "1"}]
    assert found.cases[3].truth["checks"] == [polite]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("file://../beside.csv", "outside its folder"),
        ("file://tests/make.py:cases", "is not opened"),
        ("https://example.com/a.csv", "is not opened"),
        ("file://tests/*.csv", "matches no file"),
        ("file://tests/gone.csv", "cannot be read"),
    ],
)
def test_a_link_that_cannot_be_followed_is_named(link, message):
    Path("beside.csv").write_text("q\nA")
    with pytest.raises(InputError, match=message):
        read(f"tests: '{link}'")


def test_all_that_is_unsupported_is_listed_at_once_and_can_be_skipped():
    configuration = """tests:
      - {vars: {q: A}, assert: [{type: javascript}, {type: contains-any, value: 'a,"b,c"'}]}
      - {vars: {q: B}, assert: [{type: javascript, value: x}, {type: similar}], threshold: 0.5}
    """
    features = r'"javascript" \(entry 1, 2\); "similar" \(entry 2\); "threshold" \(entry 2\)'
    with pytest.raises(InputError, match=f"{features}.*--skip-unsupported"):
        read(configuration)
    found = read(configuration, CaseOptions(skip_unsupported=True))
    truths = [case.truth for case in found.cases]
    assert truths == [{"checks": [{"name": "regex", "value": "a|b,c"}]}, {}]
    assert "Skipped as unsupported" in found.preview.notes[-1]


def test_a_variable_that_the_answer_must_equal_is_withheld():
    [case] = read(
        "defaultTest: {assert: [{type: equals, value: '{{ capital }}'}]}\n"
        "tests: [{vars: {question: Capital?, country: Peru, capital: Lima}}]"
    ).cases
    assert case.input["variables"] == {"question": "Capital?", "country": "Peru"}
    assert case.truth["checks"] == [{"name": "exact", "value": "Lima"}]
