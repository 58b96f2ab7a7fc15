"""Repeats a request that the hub answers with "not now", on the schedule of huggingface_hub 2."""

import re
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from isotok._runtime.protocol import (
    HUB_LONGEST_WAIT_SECONDS,
    HUB_RATE_LIMIT,
    HUB_RETRY_SECONDS,
    HUB_RETRY_STATUSES,
)

T = TypeVar("T")


def with_retries(request: Callable[[], T]) -> T:
    for usual_wait in HUB_RETRY_SECONDS:
        started = time.monotonic()
        try:
            return request()
        except Exception as error:
            # `hf_hub_download` gives the server's answer as the cause of its own error.
            response = getattr(error, "response", None)
            response = getattr(error.__cause__, "response", None) if response is None else response
            # A call that took this long has been through huggingface_hub's own retries.
            was_retried = time.monotonic() - started >= len(HUB_RETRY_SECONDS)
            if response is None or response.status_code not in HUB_RETRY_STATUSES or was_retried:
                raise
            wait = _wanted_wait(response.status_code, response.headers) or usual_wait
            if wait > HUB_LONGEST_WAIT_SECONDS:
                raise
        time.sleep(wait)
    return request()


def _wanted_wait(status: int, headers: Mapping[str, str]) -> int | None:
    """One second more than the server asks for, since it rounds down."""
    limit = re.search(HUB_RATE_LIMIT, headers.get("RateLimit", "")) if status == 429 else None
    seconds = limit[1] if limit else headers.get("Retry-After", "").strip()
    return int(seconds) + 1 if seconds.isdecimal() else None
