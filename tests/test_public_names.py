import subprocess
import sys

import pytest

import sip_bench


def test_importing_loads_nothing_and_the_functions_need_no_database(tmp_path):
    script = """
import sys, threading
before = set(sys.modules)
import sip_bench
loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
assert loaded <= {"sip_bench", *sys.stdlib_module_names}
assert sip_bench.compare_scores({"a": 1}, {"a": 2}).delta == 1
assert sip_bench.run_benchmark("mine", [{"id": "a"}], len)["passRate"] == 1
assert not {"psycopg", "streamlit", "openai", "scipy.stats"} & set(sys.modules)
assert threading.active_count() == 1
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert list(tmp_path.iterdir()) == []


def test_the_public_names_can_be_found_and_others_cannot():
    assert set(sip_bench.__all__) <= set(dir(sip_bench))
    assert all(callable(getattr(sip_bench, name)) for name in sip_bench.__all__)
    with pytest.raises(AttributeError):
        sip_bench.compare_score  # noqa: B018
