from pathlib import Path

import pytest
from pydantic import BaseModel, Field, ValidationError

import sip_bench
from sip_bench.core.errors import InputError
from sip_bench.core.options import as_flags, as_keys, as_keywords, command, option
from sip_bench.core.validation import problems
from sip_bench.ui.controls import BUTTONS, CONTROLS, as_controls

MESSAGE = (
    f"Choose a check ({option('judge', 'math')}), raise {option('max_cost')}, "
    f"or pay less ({option('reuse')}). Name it ({option('column', 'id=HEADER')}), "
    f"or look into it ({command('doctor')})."
)


def test_each_face_words_an_option_in_its_own_way():
    assert as_flags(MESSAGE) == (
        "Choose a check (--judge math), raise --max-cost, or pay less (--reuse). "
        "Name it (--column id=HEADER), or look into it (`sip-benchmark doctor`)."
    )
    assert as_keywords(MESSAGE).startswith(
        'Choose a check (judge="math"), raise max_cost=, or pay less (reuse=True).'
    )
    assert as_flags(as_keys(MESSAGE, ["judge", "max_cost"])).startswith(
        'Choose a check (`judge = "math"`), raise `max_cost`, or pay less (--reuse).'
    )
    assert as_controls(MESSAGE) == (
        "Choose a check (“Judge”: math), raise “Cap on cost”, or pay less. "
        "Name it (“Choose the columns”), or look into it."
    )


@pytest.mark.parametrize("word", [as_flags, as_keywords, as_controls])
def test_the_flags_of_a_teams_own_command_are_left_alone(word):
    message = "`python agent.py --model big` (--verbose) exited with 2."
    assert word(message) == message


def test_an_error_in_python_names_the_keyword(db):
    cases = [{"input": "a", "expected": "a"}]
    with pytest.raises(InputError, match="Name one with judge=, or"):
        sip_bench.evaluate(cases, str, judge="exact", rubric="Be kind.")


def test_a_refused_value_is_placed_and_never_quoted():
    class Settings(BaseModel, extra="forbid"):
        temperature: float = Field(0, le=2)

    with pytest.raises(ValidationError) as refused:
        Settings(temperature=3, temprature="sk-secret")
    assert problems(refused.value) == (
        "temperature: Input should be less than or equal to 2; "
        "temprature: no such setting; check its spelling"
    )


def test_every_control_that_a_message_may_name_is_on_some_page():
    root = Path(__file__).parents[1]
    paths = [root / "app.py", *root.glob("pages/*.py"), *root.glob("sip_bench/ui/**/*.py")]
    pages = "".join(path.read_text("utf-8") for path in paths if path.name != "controls.py")
    labels = [*CONTROLS.values(), *BUTTONS.values()]
    assert [label for label in labels if f'"{label}' not in pages] == []
