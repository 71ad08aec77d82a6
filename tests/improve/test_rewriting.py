import pytest

from sip_bench.improve.search.rewriting import text_in

EXAMPLE = '```json\n{"label": "billing"}\n```'
WITH_EXAMPLE = f"Sort the ticket. Reply like this:\n{EXAMPLE}\nUse no other words."


@pytest.mark.parametrize(
    ("reply", "prompt"),
    [
        (WITH_EXAMPLE, WITH_EXAMPLE),
        (f"Reply like this:\n{EXAMPLE}", f"Reply like this:\n{EXAMPLE}"),
        (
            f"Rewrite it as in:\n{EXAMPLE}\n{{{{input}}}}",
            f"Rewrite it as in:\n{EXAMPLE}\n{{{{input}}}}",
        ),
        (f"```\n{WITH_EXAMPLE}\n```", WITH_EXAMPLE),
        (
            f"Here is the new prompt:\n\n````text\n{WITH_EXAMPLE}\n````\nIt is stricter.",
            WITH_EXAMPLE,
        ),
        ("Be brief.", "Be brief."),
    ],
)
def test_only_the_writers_own_fence_is_taken_off(reply, prompt):
    assert text_in(reply) == prompt
