"""The instances of a module that have loaded one source: one per running call, on demand.

Taking and returning are single list operations. So there is no lock for a fork to copy, and a
child has just the instances that were idle.
"""

import copy
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from isotok._errors import IsotokError
from isotok._runtime.instance import Instance
from isotok._runtime.protocol import ADD_TOKENS, LOAD, MOST_GROWTH
from isotok._runtime.threads import in_threads
from isotok._runtime.values import json_bytes

T = TypeVar("T")


class Source(NamedTuple):
    """All that it takes to load an instance again."""

    files: dict[str, bytes]
    options: dict[str, Any]
    limits: dict[str, int]

    def parts(self, is_new: bool = False) -> list[bytes]:
        """As `LOAD` takes them."""
        options = {**self.options, "is_new": True} if is_new else self.options
        return [json_bytes({"names": list(self.files), **options}), *self.files.values()]

    def with_guesses(self, guesses: dict[str, Any]) -> "Source":
        files = {name: data for name, data in self.files.items() if name != guesses["needless"]}
        options = {**self.options, **guesses["options"]}
        options.pop("has_vocab_beside", None)
        return Source(files, options, self.limits)


class Pool:
    instance_type = Instance

    def __init__(self, module: Path, source: Source, is_new: bool = False) -> None:
        """`is_new` says that a caller gave the source, so that the module may infer options."""
        self.module, self.source = module, source
        self.idle = [self.grow(is_new)]
        if is_new:
            self.source = source.with_guesses(self.description["guesses"])

    def grow(self, is_new: bool = False) -> Instance:
        limits = self.source.limits
        instance = self.instance_type(self.module, limits["memory"])
        try:
            instance.prepare({"limits": limits})
            instance.request(LOAD, self.source.parts(is_new))
            self.description = json.loads(bytes(instance.part(0)))
        except BaseException:
            instance.close()
            raise
        self._most_bytes = instance.size + MOST_GROWTH
        return instance

    def fill(self, count: int) -> None:
        """Have `count` idle instances. Copying one is quicker than `grow`, and keeps its cache."""
        if 0 < len(self.idle) < count:
            # After an error it is not given back, since a thread may still be reading it.
            original = self.take()
            missing = count - 1 - len(self.idle)
            self.idle.extend([*in_threads(self._copy, [original] * missing, missing), original])

    def _copy(self, original: Instance) -> Instance:
        instance = self.instance_type(self.module, self.source.limits["memory"])
        instance.copy_from(original)
        return instance

    def with_tokens(self, tokens: bytes) -> "Pool":
        """A pool whose tokenizer also has a JSON list of tokens. No file is parsed again."""
        instance = self.run(self._copy)
        try:
            size_before = instance.size
            instance.request(ADD_TOKENS, [tokens])
            description, added = (json.loads(bytes(instance.part(index))) for index in (0, 1))
        except BaseException:
            instance.close()
            raise
        pool, options = copy.copy(self), self.source.options
        new_tokens = [*options.get("new_tokens", []), *added]
        pool.source = self.source._replace(options={**options, "new_tokens": new_tokens})
        pool.description, pool.idle = description, [instance]
        pool._most_bytes += instance.size - size_before
        return pool

    def take(self) -> Instance:
        try:
            return self.idle.pop()
        except IndexError:
            pass
        return self.grow()

    def give_back(self, instance: Instance, error: BaseException | None = None) -> None:
        # An interrupt may have come between a call and the note that the memory moved.
        is_settled = error is None or isinstance(error, (IsotokError, TypeError))
        if is_settled and instance.is_sound and instance.size <= self._most_bytes:
            self.idle.append(instance)
        else:
            instance.close()

    def run(self, job: Callable[[Instance], T]) -> T:
        """`job` must copy what it keeps."""
        instance = self.take()
        try:
            result = job(instance)
        except BaseException as error:
            self.give_back(instance, error)
            raise
        self.give_back(instance)
        return result

    def ask(self, op: int, parts: Sequence[bytes], flags: int = 0) -> bytes:
        """The first part of the reply. `run` is spelled out, since short calls feel it."""
        instance = self.take()
        try:
            instance.request(op, parts, flags)
            reply = bytes(instance.part(0))
        except BaseException as error:
            self.give_back(instance, error)
            raise
        self.give_back(instance)
        return reply
