"""Changing an agent's requests from outside: its model, its settings and its system message."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Variant
from sip_bench.core.records.traces import REPLACED_PROMPT
from sip_bench.core.settings import Settings
from sip_bench.llm.bodies import member
from sip_bench.llm.providers import OLLAMA, PROVIDERS, Model, Provider, named_providers
from sip_bench.targets.gateway import keys
from sip_bench.targets.gateway.formats.base import WireFormat, text_of
from sip_bench.targets.gateway.upstreams import Upstream

_FOREIGN_MODELS = {
    keys.OPENAI: r"claude|gemini|[^:]*/",
    keys.ANTHROPIC: r"(?!claude)",
}


def provider_of(upstream: Upstream, settings: Settings) -> Provider:
    """Whose prices and prefix apply to an upstream. This never decides where a call goes."""
    own = [*named_providers(settings).values(), OLLAMA]
    for provider in [*own, PROVIDERS[upstream.sdk.name], *PROVIDERS.values()]:
        if _root(upstream.url) in (_root(provider.url), _root(provider.base_url(settings))):
            return provider
    return PROVIDERS[upstream.sdk.name]


def _root(url: str) -> str:
    return url.partition("?")[0].rstrip("/").removesuffix("/v1").replace("localhost", "127.0.0.1")


def _model_at(upstream: Upstream, name: str, settings: Settings) -> Model:
    """Read a model's name. One without a prefix is that of a model of the agent's provider."""
    named, provider = Model.named(name, settings), provider_of(upstream, settings)
    foreign = _FOREIGN_MODELS.get(keys.provider_at(upstream.url) or "")
    if named.id != name.strip() and named.provider != provider:
        owner = f"a model of {named.provider.title}"
    elif foreign and re.match(foreign, named.id):
        owner = "not one of its models"
    else:
        return Model(provider, named.id)
    raise InputError(
        f"The agent calls {upstream.host}, and {name} is {owner}. Recording changes neither an "
        "agent's provider nor its key. Name a model of that provider, or change the agent's code."
    )


def models_named(name: str, upstreams: Iterable[Upstream], settings: Settings) -> list[Model]:
    """What a name means at each provider that the agent may call. It must fit at least one."""
    models, refusals = [], []
    for upstream in upstreams:
        try:
            models.append(_model_at(upstream, name, settings))
        except InputError as refusal:
            refusals.append(refusal)
    if not models:
        raise refusals[0]
    return models


@dataclass
class Rewriter:
    """Rewrites the requests of one trial."""

    variant: Variant
    settings: Settings
    system: str | None
    """The system message to send, if the agent's own is to be replaced."""
    original: str | None = None
    """The agent's own system message, from the trial's first call that had one."""

    def rewrite(self, body: Json, wire: WireFormat, upstream: Upstream) -> Json:
        """Change the body in place, and give the agent's own value of each thing that changed."""
        wanted = self.variant.model_settings()
        params = wanted.pop("params", {})
        if "model" in wanted:
            wanted["model"] = _model_at(upstream, wanted["model"], self.settings).id
        replaced: Json = {}
        for name, value in (wanted | params).items():
            path = (name,) if name in params else self._path(name, body, wire, upstream)
            if (old := _put(body, path, value)) != value:
                replaced[name] = old
        if self._replace_system(body, wire):
            replaced[REPLACED_PROMPT] = self.original
        return replaced

    def _path(self, name: str, body: Json, wire: WireFormat, upstream: Upstream) -> tuple[str, ...]:
        if name not in wire.fields:
            raise InputError(
                f"The agent uses {wire.title}, which takes no {name}. Start a run without it."
            )
        if name == "max_tokens" and "seed" in wire.fields:  # A chat has two names for the limit.
            usual = provider_of(upstream, self.settings).token_limit_parameter
            return (next((n for n in ("max_tokens", "max_completion_tokens") if n in body), usual),)
        return wire.fields[name]

    def _replace_system(self, body: Json, wire: WireFormat) -> bool:
        places = wire.system_places(body) if self.system is not None else []
        if places and self.original is None:
            self.original = text_of(places[0][0].get(places[0][1]))
        places = [(holder, k) for holder, k in places if text_of(holder.get(k)) == self.original]
        for holder, key in places:
            match holder.get(key):
                case [*_, dict(last)]:  # The last part holds any mark for the provider's cache.
                    holder[key] = [last | {"text": self.system}]
                case _:
                    holder[key] = self.system
        return bool(places) and self.original != self.system


def _put(body: Json, path: tuple[str, ...], value: Any) -> Any:
    """Set a field, or remove it if the value is None. Give the value that it had."""
    *outer, name = path
    for each in outer:
        body[each] = member(body, each)
        body = body[each]
    old = body.get(name)
    if value is None:
        body.pop(name, None)
    else:
        body[name] = value
    return old
