"""Tells a provider that is down from requests that it cannot serve."""

import time

PATIENCE_SECONDS = 90
_WITNESSES = 8


class Health:
    def __init__(self, concurrency: int) -> None:
        # With one call at a time, a run still has a second trial waiting to be a witness.
        self._witnesses = min(_WITNESSES, 2 * concurrency)
        self._failing: dict[object, str] = {}
        self._failing_since = 0.0
        self._has_answered = False
        self._suspects: set[str] = set()
        """Requests that failed while others got through. Their failing again proves nothing."""

    def answered(self) -> None:
        self._suspects.update(self._failing.values())
        self._failing.clear()
        self._has_answered = True

    def failed(self, call: object, request: str, *, everyones_trouble: bool) -> None:
        if not self._failing:
            self._failing_since = time.monotonic()
        if everyones_trouble or request not in self._suspects:
            self._failing[call] = request

    @property
    def down(self) -> bool:
        """Several different calls have failed, with no answer between them."""
        return len(self._failing) >= self._witnesses

    @property
    def may_come_back(self) -> bool:
        """One that has never answered is more likely a wrong address than an outage."""
        recent = time.monotonic() - self._failing_since < PATIENCE_SECONDS
        return self.down and self._has_answered and recent
