"""Keys and passwords: by the patterns of detect-secrets, and by the name that they are given."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from sip_bench.privacy.findings import Detection, Kind

_PLUGINS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
"""The plugins that know a key by its shape. Those on entropy would flag every hash and id."""
_MODEL_PROVIDERS = re.compile(
    r"(?:sk-|sk_test_|AIza|gsk_|hf_|xai-|pplx-|r8_|npm_|whsec_|github_pat_|ya29\.)[\w-]{20,}",
    re.ASCII,
)
"""The keys that detect-secrets lacks."""
_LONG_WORD = re.compile(r"[\w.:/+=-]{20,}", re.ASCII)
_REST_OF_KEY = re.compile(r"[\w-]*(?:\.[\w-]{20,})*=*", re.ASCII)
_SHORTEST_KEY, _LONGEST_KEY = 20, 4096
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:(?:\s|\\n)+[\w+/=]{16,})+"
    r"(?:(?:\s|\\n|[\w+/=]){0,40}-----END [A-Z0-9 ]{1,40}-----)?"
)
_NAMED_KEY = re.compile(
    r"""(?:\bbearer[ ]|authorization:[ ]basic[ ]
        |(?:(?:api|access|secret|private|account|auth)[ _-]?key|(?<!page)(?<!page_)token|secret)
         [*"'`]{0,3}(?:[ ]{0,2}[:=]|[ ]is:?)[ *"'`]{0,5})
        (?P<value>\w[\w.~+/-]{11,}[\w]=*)(?![\w(\[])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/]{1,200})@[\w\[]")
_NAMED_PASSWORD = re.compile(
    r"""(?:pass(?:word|wd|code|phrase|wort)|(?<![a-z])pwd|contraseña|mot[ ]de[ ]passe|senha)
        (?:[ ]for[ ](?:[\w@.-]{1,40}[ ]){0,2}[\w@.-]{1,40})?[*"'`]{0,3}
        (?:[ ]{0,2}(?P<sign>[:=])
          |(?:[ ](?:is|was|ist|es|est|now|to|be|has[ ]been|will|(?:re)?set|changed)){1,4}:?[ ])
        [ *]{0,4}(?P<quote>["'`“]?)(?P<value>[^\s"'`”]{4,100})""",
    re.VERBOSE | re.IGNORECASE,
)
_PASSWORD_HINTS = ("pass", "pwd", "contraseña", "senha")
_KEY_HINTS = ("key", "token", "secret", "bearer", "authorization")
_PLACEHOLDER = re.compile(
    r"^[\[<{$%(]|x{4}|\*{3}|•|\.\.\.|…|your|example|placeholder|redacted|changeme|"
    r"^(?:my|the|new|db|user)?[_-]?(?:pass|password|passwd|pwd|secret)$",
    re.IGNORECASE,
)
_CODE_OR_LINK = re.compile(r"^[\w.]+[(\[]|^[a-z_]+(?:\.[a-z_]+)+$|://|^\d+[-+]\D*$", re.IGNORECASE)
_DESCRIPTION = re.compile(
    r"""\w+(?:ed|ing|ly|able|ive)|str|string|text|none|null|true|false|(?:in)?correct|(?:in)?valid
      |wrong|weak|strong|safe|(?:in)?secure|empty|blank|optional|reset|unknown|lost|forgotten
      |private|important|fine|good|right|here|there|this|that|what|below|above|gone""",
    re.VERBOSE | re.IGNORECASE,
)
_USUAL_EXAMPLE = re.compile(
    r"[a-z_]*(?:pass|password|secret)_?[1-6]*!?|\w+-[a-z]+ed", re.IGNORECASE
)
_END_OF_PHRASE = re.compile(r"""[.,;!?"'`”]|[ *]*(?:\r?\n|\Z)""")


def find_keys(text: str) -> Iterator[Detection]:
    # Looking for plain words first is many times faster than the patterns are.
    lowered = text.lower()
    if "private key" in lowered:
        for match in _PRIVATE_KEY.finditer(text):
            yield Detection(Kind.KEY, *match.span(), match[0])
    if max(map(len, text.split()), default=0) >= _SHORTEST_KEY:
        yield from _keys_by_shape(text)
    if any(hint in lowered for hint in _KEY_HINTS):
        for match in _NAMED_KEY.finditer(text):
            if _looks_random(match["value"]):
                yield Detection(Kind.KEY, *match.span("value"), match["value"])
    if "@" in text:
        for match in _URL_PASSWORD.finditer(text):
            if not _PLACEHOLDER.search(value := match["value"]):
                # Manuals are full of addresses such as postgres://postgres:postgres@localhost.
                is_local = text.startswith(("localhost", "127.0.0.1"), match.end("value") + 1)
                certain = not (is_local and value.isalpha())
                yield Detection(Kind.PASSWORD, *match.span("value"), value, certain)
    if any(hint in lowered for hint in _PASSWORD_HINTS):
        yield from _named_passwords(text)


def _keys_by_shape(text: str) -> Iterator[Detection]:
    for word in _LONG_WORD.finditer(text):
        if not re.search(r"[A-Za-z]\d|\d[A-Za-z]|[A-Z]{16}|[a-z][A-Z]{2}", word[0]):
            continue
        last = min(word.end(), word.start() + _LONGEST_KEY)
        for pattern in _key_patterns():
            for match in pattern.finditer(text, word.start(), last):
                start = match.start()
                if start > word.start() and text[start - 1].isalnum():
                    continue
                rest = _REST_OF_KEY.match(text, match.end())
                end = rest.end() if rest else match.end()
                if not _PLACEHOLDER.search(key := text[start:end]) and not _is_slug(key):
                    yield Detection(Kind.KEY, start, end, key)


@cache
def _key_patterns() -> list[re.Pattern[str]]:
    patterns = [_MODEL_PROVIDERS]
    for module, name in _PLUGINS.items():
        patterns += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    return patterns


def _named_passwords(text: str) -> Iterator[Detection]:
    for match in _NAMED_PASSWORD.finditer(text):
        value = match["value"]
        if not match["quote"]:
            value = re.split(r"[&;](?=[\w ]+=)", value)[0].rstrip(".,;:)*?")
        start, end = match.start("value"), match.start("value") + len(value)
        if len(value) < 4 or _PLACEHOLDER.search(value) or _CODE_OR_LINK.search(value):
            continue
        if re.search(r"\d|[@#$%^&*!+].|[a-z][A-Z].*[A-Z]", value):
            yield Detection(Kind.PASSWORD, start, end, value, not _USUAL_EXAMPLE.fullmatch(value))
        elif _END_OF_PHRASE.match(text, end) and not _DESCRIPTION.fullmatch(value.rstrip("!")):
            # A plain word may as well describe the password, or be a variable that holds it.
            yield Detection(Kind.PASSWORD, start, end, value, match["sign"] == ":")


def _looks_random(value: str) -> bool:
    is_mixed = re.search(r"[A-Za-z]\d|\d[A-Za-z]|(?:[a-z][A-Z]+){4}|[a-z][A-Z]{2,}[a-z]", value)
    return bool(is_mixed) and not _PLACEHOLDER.search(value) and not _is_slug(value)


def _is_slug(value: str) -> bool:
    """Tell a name such as sk-learn-tutorial-part-2 or settings.oauth2_token from a key."""
    return (
        re.fullmatch(r"(?:[a-z]{1,15}\d?[._-]|\d{1,4}[._-])+[a-z]{0,15}\d{0,4}", value) is not None
    )
