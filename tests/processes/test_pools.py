import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.core.project import Entry
from sip_bench.processes import child
from sip_bench.processes.code_hash import load_function
from sip_bench.processes.pools import CommandPool, FunctionPool
from sip_bench.processes.supervisor import Supervisor
from tests.fakes.agents import is_gone, write
from tests.sums import wait_until

AGENT = """
    import asyncio, atexit, dataclasses, os, pathlib, subprocess, sys, time

    print("importing")
    atexit.register(pathlib.Path("flushed").touch)

    @dataclasses.dataclass
    class Report:
        city: str

    def act(code):
        return eval(code)

    async def loop_id(_):
        await asyncio.sleep(0)
        return id(asyncio.get_running_loop())

    def breed(then):
        sleep = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        young = [subprocess.Popen(sleep, start_new_session=own) for own in (0, 1)]
        pids = [os.getpid(), *(process.pid for process in young)]
        pathlib.Path("new").write_text(" ".join(map(str, pids)))
        os.rename("new", "pids")
        return eval(then)

    def two(case, other): ...
"""


@pytest.fixture(autouse=True)
def agent():
    write("agent.py", AGENT)


def calls(pool, *arguments):
    async def work():
        async with pool:
            return [await pool.call(argument) for argument in arguments]

    return asyncio.run(work())


def function(name, timeout=60):
    return FunctionPool(Entry(function=f"agent:{name}", timeout=timeout), load_settings(), 2)


def shell(script, argument=None, timeout=60):
    return calls(CommandPool(["sh", "-c", script], load_settings(), timeout, 1), argument)[0]


def all_recorded_are_gone():
    pids = Path("pids").read_text().split()
    return pids and wait_until(lambda: all(map(is_gone, pids)))


def test_a_function_keeps_its_process_and_may_print_or_read():
    results = calls(
        function("act"),
        "os.getpid()",
        "[print('=1'), os.write(1, b'!x\\n'), os.system('echo hi'), sys.stdin.read()][-1]",
        "[os.environ['BENCHMARK_MODE'], Report('Zürich')]",
        "1 / 0",
        "os.getpid()",
    )
    assert results[0].text == results[4].text
    assert json.loads(results[1].text) == ""
    assert json.loads(results[2].text) == ["true", {"city": "Zürich"}]
    assert results[3].fault.startswith("ZeroDivisionError: division by zero")
    assert "agent.py" in results[3].fault
    assert "host.py" not in results[3].fault
    assert Path("flushed").exists()


def test_a_function_may_print_any_text_whatever_the_consoles_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    [result] = calls(function("act"), "[print('東京'), os._exit(1)]")
    assert "東京" in result.log


def test_what_a_command_leaves_running_ends_with_it():
    script = """if True:
        import subprocess, sys
        left = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        open("pids", "w").write(str(left.pid))
        print(1)"""
    [result] = calls(CommandPool([sys.executable, "-c", script], load_settings(), 60, 1), None)
    assert (result.fault, result.text.strip()) == (None, "1")
    assert all_recorded_are_gone()


def test_async_calls_share_one_event_loop():
    first, second = calls(function("loop_id"), 1, 2)
    assert int(first.text) == int(second.text)


def test_the_next_call_works_after_any_kind_of_crash():
    crashes = {
        "[print('last words'), os._exit(0)]": "exited with status 0",
        "os.kill(os.getpid(), 9)": "status 9" if sys.platform == "win32" else "signal 9",
        "sys.exit(4)": "SystemExit: 4",
        "object()": "holds a value of type object, which is not JSON",
        "'x' * 5_000_000": "more than 4 MB",
    }
    results = calls(function("act"), *(code for crash in crashes for code in (crash, "7")))
    for result, cause in zip(results[::2], crashes.values(), strict=True):
        assert cause in result.fault
    assert [json.loads(result.text) for result in results[1::2]] == [7] * len(crashes)
    assert "last words" in results[0].log


@pytest.mark.posix
def test_a_forked_child_cannot_answer():
    forks = [
        "os.fork() and 'parent'",
        "'second'",
        "os.fork() and 'parent' or sys.exit(3)",
        "'last'",
    ]
    replies = [json.loads(result.text) for result in calls(function("act"), *forks)]
    assert replies == ["parent", "second", "parent", "last"]


def test_everyday_values_become_json():
    made = """[Report(__import__('datetime').date(2026, 1, 2)), {2, 1}, pathlib.Path('a/b'),
               __import__('decimal').Decimal('0.25'), __import__('http').HTTPMethod.GET]"""
    [result] = calls(function("act"), made)
    assert json.loads(result.text) == [
        {"city": "2026-01-02"},
        [1, 2],
        str(Path("a/b")),
        0.25,
        "GET",
    ]


def test_a_slow_import_does_not_use_up_a_calls_time():
    write("agent.py", "import time; time.sleep(1.2)\ndef act(_): return 1")
    assert calls(function("act", timeout=1), None)[0].fault is None


def test_a_timeout_ends_a_function_and_its_descendants_at_once():
    async def work():
        async with function("breed", timeout=1) as pool:
            assert "no answer within 1 s" in (await pool.call("time.sleep(600)")).fault
            assert all_recorded_are_gone()

    asyncio.run(work())


def test_closing_ends_what_a_function_left_running_and_leaves_no_child():
    before = psutil.Process().children()
    assert calls(function("breed"), "1")[0].fault is None
    assert all_recorded_are_gone()
    assert psutil.Process().children() == before


def test_closing_ends_a_call_in_flight():
    async def work():
        async with function("breed") as pool:
            call = asyncio.create_task(pool.call("time.sleep(600)"))
            await asyncio.to_thread(wait_until, Path("pids").exists)
            call.cancel()

    asyncio.run(work())
    assert all_recorded_are_gone()


@pytest.mark.posix
def test_a_command_gets_its_input_whole_whatever_its_size():
    text = "é" * 200_000
    assert json.loads(shell("cat", text).text) == text
    assert shell("echo $BENCHMARK_MODE", text).text == "true\n"


@pytest.mark.posix
def test_a_commands_exit_status_outranks_its_answer():
    result = shell("echo 1; echo no database >&2; exit 3")
    assert (result.fault, result.log) == ("It exited with status 3.", "no database\n")


@pytest.mark.posix
def test_the_log_of_a_command_that_ends_before_it_is_asked_is_kept():
    with closing(Supervisor(load_settings())) as supervisor:
        early = supervisor.start(["sh", "-c", "echo no database >&2; exit 3"], {})
        wait_until(lambda: early.ended)
        assert early.ask(b"{}", 60, last=True).log == "no database\n"


@pytest.mark.posix
def test_a_hanging_command_is_ended_though_it_ignores_signals_and_its_input():
    result = shell("trap '' TERM; sleep 600 & echo $$ $! > pids; wait", "x" * 10**6, timeout=1)
    assert "timed out" in result.fault
    assert all_recorded_are_gone()


@pytest.mark.posix
def test_endless_output_is_cut_short(monkeypatch):
    monkeypatch.setattr(child, "MOST_LOG_BYTES", 10**6)
    assert "gave more than 4 MB" in shell("yes").fault
    flood = shell("yes >&2")
    assert "logged more than 1 MB" in flood.fault
    assert len(flood.log) <= 20_000


def owner(then):
    """A process in a terminal of its own, in the middle of a call."""
    script = f"""if True:
        import asyncio, signal, sys
        from sip_bench.api.workspace import load_settings
        from sip_bench.core.project import Entry
        from sip_bench.processes.pools import FunctionPool
        signal.signal(signal.SIGINT, lambda *_: open("interrupted", "w"))
        async def main():
            async with FunctionPool(Entry(function="agent:breed"), load_settings(), 1) as pool:
                print((await pool.call({then!r})).fault)
        asyncio.run(main())"""
    process = subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, start_new_session=True
    )
    wait_until(Path("pids").exists)
    return process


def test_our_own_death_leaves_no_process_even_if_the_function_never_yields():
    with owner("__import__('re').match('(a+)+$', 'a' * 99 + '!')") as process:
        family = [member.pid for member in psutil.Process(process.pid).children(recursive=True)]
        process.kill()
    assert len(family) >= 4  # on Windows, a launcher may stand before each Python
    wait_until(lambda: all(map(is_gone, family)))


@pytest.mark.posix
def test_ctrl_c_does_not_reach_a_call_in_flight():
    wait = "[time.sleep(0.01) for _ in iter(pathlib.Path('interrupted').exists, True)]"
    with owner(wait) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.read() == b"None\n"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent:act", "No module named 'absent'"),
        ("agent:absent", "no attribute 'absent'"),
        ("agent:os", "os is not a function"),
        ("agent:two", "must take one argument"),
    ],
)
def test_a_function_that_cannot_be_called_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        load_function(Entry(function=name), load_settings())
