"""Telling which provider issued a key, so that it is never forwarded to another."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

OPENAI, ANTHROPIC = "api.openai.com", "api.anthropic.com"
_ISSUERS = {
    OPENAI: r"sk-(proj|svcacct|admin|None)-|sk-\w+T3BlbkFJ",
    ANTHROPIC: r"sk-ant-",
    "openrouter.ai": r"sk-or-",
    "generativelanguage.googleapis.com": r"AIza",
    "api.groq.com": r"gsk_",
    "api.x.ai": r"xai-",
    "api.perplexity.ai": r"pplx-",
    "api.cerebras.ai": r"csk-",
    "api.fireworks.ai": r"fw_",
    "api.together.xyz": r"tgp_",
    "api.nvidia.com": r"nvapi-",
    "huggingface.co": r"hf_",
}
_OTHER_PROVIDERS = ("api.deepseek.com", "api.mistral.ai", "openai.azure.com")
"""Their keys have no mark, but a key with another's mark is not for them."""
_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")


def keys_in(headers: Mapping[str, str], query: Mapping[str, str]) -> list[str]:
    values = [value for name, value in headers.items() if name.lower() in _KEY_HEADERS]
    values += [value for name, value in query.items() if name.lower().endswith("key")]
    return [key for value in values if (key := re.sub(r"(?i)^bearer\b", "", value).strip())]


def issuer_of(key: str) -> str | None:
    return next((host for host, mark in _ISSUERS.items() if re.match(mark, key)), None)


def provider_at(url: str) -> str | None:
    """The well-known host that an address is on or under, such as a region of OpenAI's."""
    host = f".{urlsplit(url).hostname}"
    return next(
        (each for each in (*_ISSUERS, *_OTHER_PROVIDERS) if host.endswith(f".{each}")), None
    )
