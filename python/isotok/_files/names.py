"""Asks the module about the names of files. The core's session/prepare.rs lists the questions."""

import contextlib
from collections.abc import Iterator
from typing import Any

from isotok._files.shipped import MODULE_PATH
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import DEFAULT_MEMORY


@contextlib.contextmanager
def prepared(**request: object) -> Iterator[tuple[Instance, Any]]:
    """An instance without a tokenizer, and its reply."""
    with contextlib.closing(Instance(MODULE_PATH, DEFAULT_MEMORY)) as instance:
        yield instance, instance.prepare(request)


def ask(limits: object = None, **question: object) -> list[str]:
    with prepared(limits=limits or {}, question=question) as (_, reply):
        return list(reply["names"])
