import psycopg
import pytest

from sip_bench.core.errors import InputError
from sip_bench.store import embedded


def test_data_stays_with_the_version_that_wrote_it(cli, monkeypatch, tmp_path):
    """Windows starts on 16, so this also shows that 16 can hold our tables."""
    monkeypatch.setenv("SIP_BENCH_HOME", str(home := tmp_path / "José 東京"))
    monkeypatch.setattr(embedded, "_NEW_VERSION", "16")
    (tmp_path / "a.csv").write_text("input\nWhy?")
    assert cli("setup", "--name", "a", "--cases", "a.csv").status == 0
    monkeypatch.setattr(embedded, "_NEW_VERSION", "18")
    with embedded.embedded_server(home) as conninfo, psycopg.connect(conninfo()) as connection:
        assert connection.info.server_version // 10_000 == 16
        assert connection.execute("select name from sip_bench.suites").fetchall() == [("a",)]


def test_data_of_a_version_that_is_not_held_is_refused_untouched(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres/PG_VERSION").write_text("19\n")
    with pytest.raises(InputError, match="from PostgreSQL 19"), embedded.embedded_server(tmp_path):
        pass
    assert [path.name for path in (tmp_path / "postgres").iterdir()] == ["PG_VERSION"]


@pytest.mark.posix
def test_a_server_that_is_left_to_stop_by_itself_can_be_used_again_at_once(tmp_path):
    for statement in ("create table kept as select 7", "select * from kept"):
        with (
            embedded.embedded_server(tmp_path, wait_for_stop="from" in statement) as conninfo,
            psycopg.connect(conninfo()) as connection,
        ):
            assert connection.execute(statement).rowcount == 1
    assert not (tmp_path / "postgres" / "postmaster.pid").exists()
