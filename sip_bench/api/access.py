"""Who may open the dashboard."""

import hashlib
import hmac
import ipaddress
import math
import secrets
import threading
import time
from collections.abc import Callable

from sip_bench.core.errors import InputError
from sip_bench.core.settings import Settings

_FREE_TRIES = 3
_LONGEST_WAIT_SECONDS = 60


def is_loopback(address: str | None) -> bool:
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def password_for(address: str | None, settings: Settings) -> str | None:
    """Give the password to ask for at this address. Only loopback may go without."""
    password = settings.get("SIP_BENCH_PASSWORD")
    if password is None and not is_loopback(address):
        raise InputError(
            f"Serving at {address or 'every address'} lets other machines in, "
            "so it needs SIP_BENCH_PASSWORD. Set it and start again."
        )
    return password


class Guard:
    """Counts wrong tries for the whole server, because a guesser can always open a new session."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._turn = threading.Lock()
        self._wrong = 0
        self._shut_until = -math.inf

    def refusal(self, typed: str, password: str) -> str | None:
        with self._turn:
            if (wait := self._shut_until - self._clock()) > 0:
                return f"Too many wrong passwords. Try again in {math.ceil(wait)} s."
            if hmac.compare_digest(_digest(typed), _digest(password)):
                self._wrong = 0
                return None
            self._wrong += 1
            if self._wrong >= _FREE_TRIES:
                wait = min(2 ** (1 + self._wrong - _FREE_TRIES), _LONGEST_WAIT_SECONDS)
                self._shut_until = self._clock() + wait
            return "That is not the password."


class SignIns:
    """A sign-in lasts until it is ended, the password changes or the server stops."""

    def __init__(self) -> None:
        self._passwords: dict[bytes, bytes] = {}

    def begin(self, password: str) -> str:
        token = secrets.token_urlsafe()
        self._passwords[_digest(token)] = _digest(password)
        return token

    def holds(self, token: str, password: str) -> bool:
        return self._passwords.get(_digest(token)) == _digest(password)

    def end(self, token: str) -> None:
        self._passwords.pop(_digest(token), None)


def is_link_key(given: str) -> bool:
    return hmac.compare_digest(_digest(given), _digest(LINK_KEY))


def _digest(text: str) -> bytes:
    """Digests have one length, so the time that a comparison takes gives nothing away."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


LINK_KEY = secrets.token_urlsafe()
"""Admits an owner whom the machine cannot vouch for, as under sudo or WSL. It is only printed."""
GUARD = Guard()
SIGN_INS = SignIns()
