"""Reads the start of a file on the hub through range requests, with `huggingface_hub`'s session."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Attempt = Callable[[Callable[[], Any]], Any]
"""Makes a request, perhaps several times."""

_CHUNK = 1 << 16
_PART, _PAST_THE_END = 206, 416


class RemoteFile:
    def __init__(self, hub: Any, url: str, headers: Mapping[str, str], attempt: Attempt) -> None:
        self._hub, self._url, self._headers, self._attempt = hub, url, headers, attempt
        self._start = bytearray()
        self._responses = contextlib.ExitStack()
        # The rest of the file, from a server that ignores `Range`.
        self._rest: Iterator[bytes] | None = None

    def close(self) -> None:
        self._responses.close()

    def first(self, length: int) -> bytes:
        chunks = self._rest or self._attempt(lambda: self._request(length))
        while len(self._start) < length and (chunk := next(chunks, b"")):
            self._start += chunk
        return bytes(self._start[:length])

    def _request(self, end: int) -> Iterator[bytes]:
        self.close()
        session, at = self._hub.utils.get_session(), len(self._start)
        options = {
            "headers": {
                **self._headers,
                "Range": f"bytes={at}-{end - 1}",
                "Accept-Encoding": "identity",
            },
            "timeout": self._hub.constants.HF_HUB_DOWNLOAD_TIMEOUT,
        }
        # The session is of requests before version 1 of huggingface_hub, and of httpx since.
        if callable(session.stream):
            response = self._responses.enter_context(session.stream("GET", self._url, **options))
            chunks: Iterator[bytes] = response.iter_bytes(_CHUNK)
        else:
            response = self._responses.enter_context(session.get(self._url, stream=True, **options))
            chunks = response.iter_content(_CHUNK)
        if response.status_code == _PAST_THE_END:
            return iter(())
        self._hub.utils.hf_raise_for_status(response)
        if response.status_code != _PART:
            self._start, self._rest = bytearray(), chunks
        elif not response.headers.get("Content-Range", "").startswith(f"bytes {at}-"):
            raise OSError("the server sent another part of the file")
        return chunks
