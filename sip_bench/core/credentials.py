"""The addresses and headers of the project file, whose secrets stay in `${VARIABLES}`."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from sip_bench.core.errors import InputError

if TYPE_CHECKING:
    from sip_bench.core.settings import Settings

VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_WORD = r"(?:api_?key|(?<![a-z])key|token|secret|password|passwd)"
CREDENTIAL = re.compile(
    rf"""://[^/?\s]*@
    | [?&;](?:[\w.-]*(?:{_SECRET_WORD}|signature|credential)|auth|authorization|sig|pwd)=[^&\s]
    | (?:--[\w-]*{_SECRET_WORD}\s+|{_SECRET_WORD}(?:=|:\s+))["']?[^\s"'-]\S{{5}}
    | \b(?:bearer\s|authorization:\s*)\S
    | \bcurl\s.*(?:-u|--user)\s+\S+:\S
    | (?<![\w/.-])(?:sk-|AIza)[\w-]{{16}}""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_HEADER = re.compile(rf"authorization|cookie|{_SECRET_WORD}$", re.IGNORECASE)


def variables(texts: Mapping[str, str], settings: "Settings", kind: str) -> dict[str, str]:
    """Give the value of each setting that the texts name."""
    values = {}
    for place, text in texts.items():
        for name in VARIABLE.findall(text):
            values[name] = settings.get(name) or ""
            if not values[name]:
                raise InputError(
                    f"The {kind} {place} needs {name}. Set it in the environment or in .env."
                )
            if not re.fullmatch(r"[ -~]+", values[name]):
                raise InputError(f"{name} holds a character that a {kind} cannot carry.")
    return values


def filled(texts: Mapping[str, str], settings: "Settings", kind: str) -> dict[str, str]:
    values = variables(texts, settings, kind)
    return {
        place: VARIABLE.sub(lambda found: values[found[1]], text) for place, text in texts.items()
    }


def check_url(url: str) -> None:
    parts = urlsplit(url)
    if not re.fullmatch(r"https?://\S+", url) or not parts.hostname or parts.port == 0:
        raise ValueError("a url is an address such as http://localhost:8000/answer")
    parts.hostname.encode("idna")  # raises for a name that no resolver would take
    if VARIABLE.search(url):
        raise ValueError("a url is stored with the run, so only headers take ${VARIABLES}")


def check_header(header: str, text: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", header) or not re.fullmatch(r"[ -~]*", text):
        raise ValueError("a header holds a character that HTTP cannot carry")
    if _SECRET_HEADER.search(header) and not VARIABLE.search(text):
        raise ValueError(f"the header {header} must take its secret from a ${{VARIABLE}}")
