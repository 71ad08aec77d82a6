"""The providers, and how a model's name picks one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from sip_bench.core import credentials
from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE, Price, ProviderEntry
from sip_bench.core.settings import Settings

DEFAULT_EMBEDDING_MODEL = "text-embedding-3-small"


@dataclass(frozen=True, kw_only=True)
class Provider:
    prefix: str
    title: str
    key_setting: str | None
    url_setting: str
    url: str
    default_model: str | None = None
    price_list: str | None = None
    """The provider's id in genai-prices."""
    reports_cost: bool = False
    token_limit_parameter: str = "max_tokens"
    max_reply_tokens: int = 8192
    context_tokens: int | None = None
    max_in_flight: int | None = None
    timeout_seconds: float = 180
    key_check_path: str = "/models"
    entry: ProviderEntry | None = field(default=None, hash=False)
    """The provider's entry in the project file, if it is one of the team's own."""

    @classmethod
    def of_entry(cls, name: str, entry: ProviderEntry) -> Self:
        return cls(
            prefix=name,
            title=name,
            key_setting=entry.key and entry.key[2:-1],
            url_setting=f"[providers.{name}] in {FILE}",
            url=entry.address,
            reports_cost=True,  # as gateways do
            max_reply_tokens=min(cls.max_reply_tokens, (entry.context_tokens or 2**31) // 2),
            context_tokens=entry.context_tokens,
            max_in_flight=entry.max_in_flight,
            timeout_seconds=entry.timeout or cls.timeout_seconds,
            entry=entry,
        )

    def key(self, settings: Settings) -> str | None:
        return self.key_setting and settings.key(self.key_setting, f"A model at {self.title}")

    def base_url(self, settings: Settings) -> str:
        if self.entry:
            return self.url
        url = settings.url(self.url_setting, self.url)
        parts = urlsplit(url)
        # Their own clients take an address without the version, and read the same settings.
        if self.prefix in ("anthropic", "ollama") and "/v1" not in parts.path:
            return parts._replace(path=f"{parts.path.rstrip('/')}/v1").geturl()
        return url

    def secrets(self, settings: Settings) -> list[str]:
        """List the secrets that this provider is sent, and refuse one that is not set."""
        headers, query = (self.entry.headers, self.entry.query) if self.entry else ({}, {})
        named = credentials.variables(headers, settings, "header")
        named |= credentials.variables(query, settings, "query parameter")
        return list(filter(None, [self.key(settings), *named.values()]))

    def has_key(self, settings: Settings) -> bool:
        return self.key_setting is not None and settings.get(self.key_setting) is not None


OPENAI = Provider(
    prefix="openai",
    title="OpenAI",
    key_setting="OPENAI_API_KEY",
    url_setting="OPENAI_BASE_URL",
    url="https://api.openai.com/v1",
    default_model="gpt-6.1-terra",
    price_list="openai",
    token_limit_parameter="max_completion_tokens",
)
OPENROUTER = Provider(
    prefix="openrouter",
    title="OpenRouter",
    key_setting="OPENROUTER_API_KEY",
    url_setting="OPENROUTER_BASE_URL",
    url="https://openrouter.ai/api/v1",
    default_model="openai/gpt-6.1-terra",
    price_list="openrouter",
    reports_cost=True,
    key_check_path="/key",  # its list of models is public, and so proves nothing
)
ANTHROPIC = Provider(
    prefix="anthropic",
    title="Anthropic",
    key_setting="ANTHROPIC_API_KEY",
    url_setting="ANTHROPIC_BASE_URL",
    url="https://api.anthropic.com/v1",
    default_model="anthropic:claude-sonnet-5",
    price_list="anthropic",
)
GEMINI = Provider(
    prefix="gemini",
    title="Gemini",
    key_setting="GOOGLE_GEMINI_API_KEY",
    url_setting="GEMINI_BASE_URL",
    url="https://generativelanguage.googleapis.com/v1beta/openai",
    default_model="gemini:gemini-3.8-flash",
    price_list="google",
)
OLLAMA = Provider(
    prefix="ollama",
    title="Ollama",
    key_setting=None,
    url_setting="OLLAMA_BASE_URL",
    url="http://localhost:11434/v1",
    max_reply_tokens=2048,
    context_tokens=4096,
    # It queues what it cannot serve, and the wait would count as latency and towards the timeout.
    max_in_flight=2,
    timeout_seconds=600,
)
PROVIDERS = {p.prefix: p for p in (OPENAI, OPENROUTER, ANTHROPIC, GEMINI, OLLAMA)}


def named_providers(settings: Settings) -> dict[str, Provider]:
    return {n: Provider.of_entry(n, entry) for n, entry in settings.project.providers.items()}


@dataclass(frozen=True)
class Model:
    provider: Provider
    id: str

    @classmethod
    def named(cls, name: str, settings: Settings | None = None) -> Self:
        """Read `prefix:id`. A bare id is OpenRouter's if it has a slash, and otherwise OpenAI's.

        Without the settings, the project's own prefixes pass for part of an id. That is enough to
        spell a name, but not to reach or to price its model.
        """
        name = name.strip()
        prefix, colon, rest = name.partition(":")
        if provider := _provider_of(prefix.lower(), settings) if colon else None:
            model_id = rest.strip()
        else:
            provider, model_id = OPENROUTER if "/" in name else OPENAI, name
        if len(model_id.split()) != 1:
            raise InputError(
                f'"{name}" is not the name of a model. '
                "Write it like gpt-6.1-terra, anthropic:claude-sonnet-5 or ollama:qwen3."
            )
        return cls(provider, model_id)

    def __str__(self) -> str:
        """Give the shortest name, so that two spellings of one model compare equal."""
        implied = type(self).named(self.id) == self
        return self.id if implied else f"{self.provider.prefix}:{self.id}"

    @property
    def ignored_settings(self) -> tuple[str, ...]:
        """The settings that its provider accepts without a word, and does not apply."""
        if self.provider is ANTHROPIC:
            return "seed", "reasoning_effort"
        if self.provider is OPENROUTER and self.id.startswith("anthropic/"):
            return ("seed",)
        gemini = re.search(r"gemini-(\d+)(?:\.(\d+))?-", self.id)
        if gemini and (int(gemini[1]), int(gemini[2] or 0)) >= (3, 6):
            return "temperature", "top_p"
        return ()

    @property
    def own_price(self) -> Price | None:
        entry = self.provider.entry
        return entry.prices.get(self.id, entry.price) if entry else None


def _provider_of(prefix: str, settings: Settings | None) -> Provider | None:
    if prefix in PROVIDERS or settings is None:
        return PROVIDERS.get(prefix)
    entry = settings.project.providers.get(prefix)
    return Provider.of_entry(prefix, entry) if entry else None


def usable_model(settings: Settings, name: str) -> str:
    """Give the model's usual name, once its key and address are known to be set."""
    model = Model.named(name, settings)
    _refuse_unknown_prefix(model, settings)
    model.provider.secrets(settings)
    return str(model) if Model.named(str(model), settings) == model else name.strip()


def _refuse_unknown_prefix(model: Model, settings: Settings) -> None:
    """At another address than the provider's own, a colon may well be part of a model's id."""
    provider, (prefix, colon, _) = model.provider, model.id.partition(":")
    at_home = urlsplit(provider.base_url(settings)).hostname == urlsplit(provider.url).hostname
    if (
        colon
        and at_home
        and provider in (OPENAI, OPENROUTER)
        and not ("/" in prefix or prefix == "ft")
    ):
        raise InputError(
            f'{provider.title} has no model "{model.id}". If "{prefix}" is a provider, give its '
            f"address under [providers.{prefix.lower()}] in {FILE}. The providers are "
            f"{', '.join([*PROVIDERS, *settings.project.providers])}."
        )


def endpoint_of(settings: Settings, models: Iterable[str]) -> str | None:
    """Give the models' addresses without their secrets, so that they can be stored."""
    addresses = (Model.named(name, settings).provider.base_url(settings) for name in models)
    return settings.redact(", ".join(dict.fromkeys(url.rstrip("/") for url in addresses))) or None


def default_model(settings: Settings) -> str | None:
    with_key = (p.default_model for p in PROVIDERS.values() if p.has_key(settings))
    return settings.get("LLM_MODEL") or next(with_key, None)


def embedding_model(settings: Settings) -> str | None:
    """None stands for TF-IDF."""
    chosen = settings.get("EMBEDDING_MODEL")
    if chosen is None:
        return DEFAULT_EMBEDDING_MODEL if OPENAI.has_key(settings) else None
    return None if chosen.lower() in ("tfidf", "tf-idf") else chosen
