"""Asks the module about the names of files. The core's session/prepare.rs lists the questions."""

import contextlib
from typing import Any

from isotok._files.shipped import MODULE_PATH
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import DEFAULT_MEMORY


def prepare(**request: object) -> Any:
    with contextlib.closing(Instance(MODULE_PATH, DEFAULT_MEMORY)) as instance:
        return instance.prepare({"limits": {}, **request})


def ask(limits: object = None, **question: object) -> list[str]:
    return list(prepare(limits=limits or {}, question=question)["names"])
