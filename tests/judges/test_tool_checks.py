import asyncio

import pytest

from sip_bench.core.errors import BadReply, InputError
from sip_bench.core.records import Answer, CaseChecks, Message
from sip_bench.judges import checks
from sip_bench.judges.scoring import validate
from sip_bench.suites.assertions import read_checks
from sip_bench.targets.answers import reported_calls
from tests.fakes.agents import case

CALLS = [
    {"name": "find", "arguments": {"order": "A1", "open": True, "to": {"city": "Oslo", "zip": 1}}},
    {"function": {"name": "log", "arguments": "not JSON"}},
    {"name": "refund", "args": {"amount": 40, "items": [1, 2]}, "result": "done"},
]


def passes(written, calls=CALLS, asked=None, **extra):
    asked = asked or [Message(role="user", content="Hi")]
    answer = Answer(output="Done", transcript=[*asked, *reported_calls(calls)], extra=extra)
    judged = case({"messages": [message.model_dump() for message in asked]})
    scored = checks.score(judged, answer, read_checks(written), CaseChecks(), None, False)
    return asyncio.run(scored).value == 1


@pytest.mark.parametrize(
    ("written", "passed"),
    [
        ("called: refund", True),
        ("called: ref", False),
        ("not-called: refund, cancel", False),
        ("not-called: refund, find", False),
        ('not-called: cancel, refund {"amount": 41}', True),
        ("called: find, refund", True),
        ("called: refund, find", False),
        ("called: refund, refund", False),
        ('called: find {"to": {"city": "Oslo"}}, refund {"amount": 40.0}', True),
        ('called: find {"order": "a1"}', False),
        ('icalled: find {"order": "a1"}', True),
        ('called: find {"open": 1}', False),
        ('called: refund {"amount": "40"}', False),
        ('called: refund {"items": [1]}', False),
        ('called: log {"a": 1}', False),
        ("not-called: log", False),
        ('not-called: refund {"amount": 400}', True),
        ("called: find\nnot-called: erase\ncontains: Done", True),
        ("called: erase\ncalled: find", False),
    ],
)
def test_called_looks_for_names_arguments_and_order(written, passed):
    assert passes(written) is passed


def test_a_call_that_the_case_supplied_is_not_the_agents():
    asked = [Message(role="user", content="Hi"), *reported_calls(CALLS[2:])]
    assert not passes("called: refund", CALLS[:1], asked)
    assert passes("called: find", CALLS[:1], asked)


def test_what_cannot_be_checked_is_unscored_and_never_a_pass():
    with pytest.raises(BadReply, match="cannot be read"):
        passes("not-called: refund", [], tool_calls=["refund"])
    with pytest.raises(BadReply, match="No schema"):
        passes("arguments")


@pytest.mark.parametrize("written", ["called", "called: a b", "called: a {", "called: a,"])
def test_a_check_that_names_no_calls_is_refused_before_the_run(written):
    checks = [check.model_dump() for check in read_checks(written)]
    with pytest.raises(InputError, match="write it like get_balance"):
        validate(CaseChecks(), [case(checks=checks)])
