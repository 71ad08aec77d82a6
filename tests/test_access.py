import os
import socket
import subprocess
import sys

import pytest

from sip_bench.api.access import Guard, password_for
from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.processes import peers


@pytest.mark.parametrize("address", [None, "0.0.0.0", "::", "192.0.2.7", "bench.example"])
def test_any_address_but_loopback_needs_a_password(address, monkeypatch):
    with pytest.raises(InputError, match="SIP_BENCH_PASSWORD"):
        password_for(address, load_settings())
    monkeypatch.setenv("SIP_BENCH_PASSWORD", "open sesame")
    assert password_for(address, load_settings()) == "open sesame"


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost", "::1"])
def test_loopback_needs_none(address):
    assert password_for(address, load_settings()) is None


def test_wrong_tries_shut_the_door_for_longer_and_longer():
    time = 0
    guard = Guard(lambda: time)
    assert [guard.refusal("nö", "yes") for _ in range(3)] == ["That is not the password."] * 3
    assert "Try again in 2 s" in guard.refusal("yes", "yes")
    time = 2
    guard.refusal("no", "yes")
    assert "Try again in 4 s" in guard.refusal("yes", "yes")
    time = 6
    assert guard.refusal("yes", "yes") is None


def test_a_busy_port_is_named_and_nothing_is_made(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        refused = cli("--port", busy.getsockname()[1])
    assert refused.status == 2
    assert "Choose another with --port" in refused.err
    assert not load_settings().home.exists()


@pytest.mark.parametrize("platform", [sys.platform, "darwin"])
def test_a_connection_of_our_own_user_is_known_while_it_lasts(platform, monkeypatch):
    monkeypatch.setattr(peers.sys, "platform", platform)
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as client:
            ends = client.getsockname(), server.getsockname()
            assert peers.is_own_user(*ends)
        assert not peers.is_own_user(*ends)


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it changes user")
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_connection_of_another_user_is_not_ours(platform, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}; read -u 3"
        with subprocess.Popen(["bash", "-c", script], user="nobody", cwd="/"):
            connection, client = server.accept()
            with connection:
                monkeypatch.setattr(peers.sys, "platform", platform)
                assert not peers.is_own_user(client, server.getsockname())
