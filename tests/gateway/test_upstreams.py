"""A key never goes to a provider that it is not for. No request is made here."""

from pathlib import Path

import pytest

from sip_bench.core.errors import InputError
from sip_bench.core.project import TargetEntry
from sip_bench.core.settings import SAVED, Settings
from sip_bench.targets.gateway.rewriting import models_named
from sip_bench.targets.gateway.upstreams import find_upstreams, refuse_proxied_loopback

PROXY, ROUTER = "https://proxy.test/v1", "https://openrouter.ai/api/v1"
OPENAIS, ROUTERS, UNMARKED = "sk-proj-abc", "sk-or-v1-abc", "sk-0123456789abcdef"
URL, KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"


def upstreams(environment=None, file=None, **entry):
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in (file or {}).items()))
    entry = entry if entry.keys() & {"url", "function"} else {"command": "node agent.js"} | entry
    return find_upstreams(TargetEntry(**entry), Settings.load(Path.cwd(), environment or {}))


@pytest.mark.parametrize(
    ("environment", "file", "key", "goes_to"),
    [
        ({}, {}, OPENAIS, "api.openai.com"),
        ({}, {}, UNMARKED, None),  # The agent's code may have a default address of its own.
        ({}, {}, ROUTERS, None),
        ({URL: PROXY}, {}, OPENAIS, "proxy.test"),
        ({URL: PROXY}, {}, UNMARKED, "proxy.test"),
        ({URL: PROXY}, {}, ROUTERS, None),
        ({URL: ROUTER}, {}, ROUTERS, "openrouter.ai"),
        ({URL: ROUTER}, {}, OPENAIS, None),
        ({URL: "https://eu.api.openai.com/v1"}, {}, OPENAIS, "eu.api.openai.com"),
        ({}, {URL: ROUTER, KEY: ROUTERS}, ROUTERS, "openrouter.ai"),
        ({}, {URL: PROXY, KEY: OPENAIS}, OPENAIS, "proxy.test"),
        ({KEY: UNMARKED}, {URL: PROXY}, UNMARKED, "proxy.test"),
        ({KEY: OPENAIS}, {URL: PROXY}, OPENAIS, None),  # It may never load the file.
        ({KEY: OPENAIS}, {URL: PROXY, KEY: OPENAIS}, OPENAIS, None),
        ({KEY: UNMARKED}, {URL: PROXY, KEY: "the-proxys-key"}, UNMARKED, None),
        ({"DEEPSEEK_API_KEY": UNMARKED}, {URL: PROXY}, UNMARKED, None),
    ],
)
def test_where_a_key_may_go(environment, file, key, goes_to):
    upstream = upstreams(environment, file)[URL]
    refusal = upstream.refusal([key])
    assert (None if refusal else upstream.host) == goes_to
    assert key not in str(refusal) + repr(upstream)


def test_places_that_disagree_are_refused_unless_the_target_decides():
    with pytest.raises(InputError, match=r"different addresses in the environment and in .*\.env"):
        upstreams({URL: PROXY}, {URL: ROUTER})
    found = upstreams({URL: PROXY}, {URL: ROUTER}, upstream="https://ours.test/v1")
    assert (found[URL].host, found["ANTHROPIC_BASE_URL"].host) == ("ours.test", "api.anthropic.com")
    assert upstreams(upstream=ROUTER)[URL].refusal([OPENAIS])
    with pytest.raises(InputError, match="which SDK"):
        upstreams({KEY: "a", "ANTHROPIC_API_KEY": "b"}, upstream="https://ours.test")


def test_each_variable_keeps_its_own_address_and_the_nearest_file_is_found():
    found = upstreams({"OPENAI_API_BASE": PROXY})
    assert (found["OPENAI_API_BASE"].host, found[URL].host) == ("proxy.test", "api.openai.com")
    Path("app").mkdir()
    Path("app/.env").write_text(f"{URL}={ROUTER}")
    assert upstreams(function="app.agent:answer")[URL].host == "openrouter.ai"


def test_the_gateways_address_goes_to_no_proxy_and_no_remote_endpoint():
    entry, proxied = TargetEntry(url="http://127.0.0.1:9/answer"), {"HTTP_PROXY": PROXY}
    with pytest.raises(InputError, match="to NO_PROXY"):
        refuse_proxied_loopback(entry, Settings.load(Path.cwd(), proxied))
    refuse_proxied_loopback(
        entry, Settings.load(Path.cwd(), proxied | {"no_proxy": "a, 127.0.0.1"})
    )
    with pytest.raises(ValueError, match="on this machine"):
        TargetEntry(url="https://agent.test/answer", record=True)


def test_our_own_settings_name_no_upstream():
    settings = Settings.load(Path.cwd(), {})
    saved = Settings({**settings.layers, SAVED: {URL: PROXY}}, Path.cwd())
    assert find_upstreams(TargetEntry(command="agent"), saved)[URL].host == "api.openai.com"
    endpoint = upstreams({URL: PROXY}, {URL: PROXY}, url="http://127.0.0.1:9/answer")
    assert endpoint[URL].host == "api.openai.com"


@pytest.mark.parametrize(
    ("variable", "name", "sent"),
    [
        (URL, "openai:gpt-6-luna", "gpt-6-luna"),
        (URL, "anthropic:claude-sonnet-5", None),
        (URL, "claude-sonnet-5", None),
        (URL, "x/model", None),
        ("ANTHROPIC_BASE_URL", "anthropic:claude-sonnet-5", "claude-sonnet-5"),
        ("ANTHROPIC_BASE_URL", "claude-sonnet-5", "claude-sonnet-5"),
        ("ANTHROPIC_BASE_URL", "gpt-6-luna", None),
    ],
)
def test_a_model_of_another_provider_is_refused(variable, name, sent):
    arguments = name, [upstreams()[variable]], Settings.load(Path.cwd(), {})
    if sent:
        assert models_named(*arguments)[0].id == sent
    else:
        with pytest.raises(InputError, match="changes neither"):
            models_named(*arguments)
