"""The instances of a module that have loaded one source, and the calls that run on them."""

import copy
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from isotok._errors import IsotokError
from isotok._runtime.instance import Instance
from isotok._runtime.lending import Lender
from isotok._runtime.protocol import ADD_TOKENS, LOAD, MOST_GROWTH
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


class Pool(Lender):
    instance_type = Instance

    def __init__(self, module: Path, source: Source, is_new: bool = False) -> None:
        """`is_new` says that a caller gave the source, so that the module may infer options."""
        self.module, self.source = module, source
        self._start_lending(self.grow(is_new))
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
        pool.description = description
        pool._start_lending(instance)
        pool._most_bytes += instance.size - size_before
        return pool

    def give_back(self, instance: Instance, error: BaseException | None = None) -> None:
        # An interrupt may have come between a call and the note that the memory moved.
        is_settled = error is None or isinstance(error, (IsotokError, TypeError))
        if is_settled and instance.is_sound and instance.size <= self._most_bytes:
            # `_release`, spelled out, since short calls feel it.
            self.idle.append(instance)
            if self._line:
                self._hand_over()
        else:
            instance.permit = None
            instance.close()

    def run(self, job: Callable[[Instance], T], size: int = 0) -> T:
        """`job` must copy what it keeps. `size` is as for `take`."""
        instance = self.take(size)
        try:
            result = job(instance)
        except BaseException as error:
            self.give_back(instance, error)
            raise
        self.give_back(instance)
        return result

    def ask(self, op: int, parts: Sequence[bytes], flags: int = 0) -> bytes:
        """The first part of the reply. `run` is spelled out, since short calls feel it."""
        instance = self.take(len(parts[0]) if parts else 0)
        try:
            instance.request(op, parts, flags)
            reply = bytes(instance.part(0))
        except BaseException as error:
            self.give_back(instance, error)
            raise
        self.give_back(instance)
        return reply
