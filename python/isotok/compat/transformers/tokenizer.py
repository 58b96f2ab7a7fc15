"""What a class of transformers asks its own vocabulary for, answered by the core."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from transformers import AddedToken, PreTrainedTokenizerBase

import isotok
from isotok.compat.transformers.backend import MARKER_SETTINGS, Backend, Part
from isotok.compat.transformers.chats import Chats
from isotok.compat.transformers.configuration import for_base_class
from isotok.compat.transformers.installed import IS_VERSION_4, parameters_of
from isotok.compat.transformers.saving import Saving

_FLAGS = ["content", "single_word", "lstrip", "rstrip", "normalized", "special"]


def _marker_setting(name: str) -> property:
    """`add_bos_token` or `add_eos_token`, which tell what the template does."""

    def get(self: Tokenizer) -> bool:
        return self._tokenizer.adds(name)

    def set_(self: Tokenizer, is_on: bool) -> None:
        role = name.removeprefix("add_")
        token, core = getattr(self, role), self._tokenizer.core
        # The user may have given the role to another token since the core was loaded.
        has_moved = token and core.token_to_id(token) != getattr(core, MARKER_SETTINGS[name][0])
        if is_on and has_moved:
            self._change({name: True, role: token})
        elif bool(is_on) != get(self):
            self._change({name: bool(is_on)})

    return property(get, set_)


class Parts:
    """Passes through the base class's `from_pretrained`, which would look inside a tuple."""

    def __init__(self, backend: Backend, folder: Path) -> None:
        self.backend, self.folder = backend, folder


class Tokenizer(Chats, Saving):
    """`classes` has a subclass of this for each of transformers' classes, its `original`."""

    original: Any
    is_fast = True
    # The files that the class reads and the core does not.
    other_files: tuple[str, ...] = ()
    # With the original's values, `from_pretrained` would load the vocabulary outside the sandbox.
    vocab_files_names: ClassVar[dict[str, str]] = {}
    slow_tokenizer_class = None
    add_bos_token = _marker_setting("add_bos_token")
    add_eos_token = _marker_setting("add_eos_token")

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **options: Any) -> Tokenizer:
        from isotok.compat.transformers.auto import AutoTokenizer

        return AutoTokenizer.from_pretrained(pretrained_model_name_or_path, **options)

    @classmethod
    def _from_folder(cls, folder: Path, backend: Backend, options: dict[str, Any]) -> Any:
        return super().from_pretrained(folder, _parts=Parts(backend, folder), **options)

    @classmethod
    def convert_to_native_format(cls, **settings: Any) -> dict[str, Any]:
        """Here version 5 would read the files with `tokenizers`."""
        return settings

    def __init__(self, _parts: Parts, **settings: Any) -> None:
        backend = _parts.backend
        self.__dict__.update(_tokenizer=backend, _folder=_parts.folder, _encodes_target=False)
        settings = backend.left_sides() | for_base_class(self.original, settings)
        self.__dict__.update(self._attributes(settings))
        # The original's `__init__` would build a tokenizer of its own.
        PreTrainedTokenizerBase.__init__(self, **settings)
        if not IS_VERSION_4:
            # Processors ask this, not `is_fast`, before they make an assistant's mask. It stays out
            # of `settings`, since a configuration with this key counts as saved by version 5.
            self.backend: str = self.backend or "tokenizers"
        path = Path(_parts.folder, self.original.vocab_files_names.get("vocab_file", ""))
        self.vocab_file = str(path) if path.is_file() else None
        added = self.added_tokens_encoder
        self.add_tokens([token for token in self.all_special_tokens if token not in added], True)

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An earlier release's pickle has fewer attributes.
        self.__dict__.update(self._attributes(state["init_kwargs"]) | state)

    def _attributes(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """What the original's `__init__` would set, and the base class's does not."""
        named_tokens = given.get("model_specific_special_tokens") or {}
        settings = {**parameters_of(self.original), **given, **named_tokens}
        names = ["sanitize_control_tokens", "chat_control_tokens"]
        names += ["do_lower_case"] if "do_lower_case" in parameters_of(self.original) else []
        # Training scripts read this to count the tokens of each turn of a chat.
        legacy = {"legacy": settings["legacy"] is not False} if "legacy" in settings else {}
        return {
            **legacy,
            "add_prefix_space": given.get(
                "add_prefix_space", bool(settings.get("add_prefix_space"))
            ),
            **{name: settings[name] for name in names if name in settings},
            **self._own_attributes(settings),
        }

    def _own_attributes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Those that the methods of one class read."""
        return {}

    def _change(self, settings: Mapping[str, Any]) -> None:
        """Loads the core again with other settings."""
        backend = self._tokenizer.with_settings(settings)
        # The configuration's tokens get their ids before those that were added later.
        if backend.added_ids != self._tokenizer.added_ids:
            raise isotok.InputError(
                f"{' and '.join(settings)} would change the ids of the added tokens; "
                "call save_pretrained, and give them to from_pretrained"
            )
        self._tokenizer: Backend = backend
        self.init_kwargs.update(settings)

    def update_post_processor(self) -> None:
        """Puts the present `bos_token` and `eos_token` where the template has the earlier ones."""
        for name in MARKER_SETTINGS:
            setattr(self, name, getattr(self, name))

    def train_new_from_iterator(self, *arguments: Any, **options: Any) -> None:
        raise NotImplementedError(
            "this would hand the model's files to the tokenizers library; "
            "use isotok.train, or transformers' own AutoTokenizer"
        )

    @property
    def backend_tokenizer(self) -> Backend:
        return self._tokenizer

    # The vocabulary

    def __len__(self) -> int:
        return int(self._tokenizer.details["token_count"])

    def __bool__(self) -> bool:
        return True

    @property
    def vocab_size(self) -> int:
        """Without the added tokens."""
        return int(self._tokenizer.details["model_token_count"])

    def get_vocab(self) -> dict[str, int]:
        return self._tokenizer.core.get_vocab()

    @property
    def vocab(self) -> dict[str, int]:
        return self.get_vocab()

    @property
    def added_tokens_decoder(self) -> dict[int, AddedToken]:
        return {
            token["id"]: AddedToken(**{flag: token[flag] for flag in _FLAGS})
            for token in self._tokenizer.details["added_tokens"]
        }

    @property
    def added_tokens_encoder(self) -> dict[str, int]:
        return dict(self._tokenizer.added_ids)

    _added_tokens_decoder, _added_tokens_encoder = added_tokens_decoder, added_tokens_encoder

    def get_added_vocab(self) -> dict[str, int]:
        return self.added_tokens_encoder

    def _add_tokens(self, new_tokens: Sequence[Any], special_tokens: bool = False) -> int:
        added = self._tokenizer.details["added_tokens"]
        known = {tuple(token[flag] for flag in _FLAGS) for token in added}
        new = []
        for token in new_tokens:
            if isinstance(token, str):
                token = AddedToken(token)
            elif not isinstance(token, AddedToken):
                raise TypeError(f"a token must be a string or an AddedToken, not {token!r}")
            # Unless the caller chose, this turns `normalized` off too.
            token.special = token.special or special_tokens
            flags = tuple(getattr(token, flag) for flag in _FLAGS)
            if token.content and flags not in known:
                known.add(flags)
                new.append(dict(zip(_FLAGS, flags, strict=True)))
        if new:
            self._tokenizer = self._tokenizer.with_tokens(new)
        return len(new)

    def convert_tokens_to_ids(self, tokens: str | Iterable[str]) -> Any:
        if isinstance(tokens, str):
            return self._convert_token_to_id_with_added_voc(tokens)
        return list(map(self._convert_token_to_id_with_added_voc, tokens))

    def _convert_token_to_id_with_added_voc(self, token: str) -> int | None:
        backend = self._tokenizer
        # Calls ask for the pad's id, and collators for those of all special tokens.
        id = backend.added_ids.get(token)
        id = backend.core.token_to_id(token) if id is None else id
        return backend.core.token_to_id(self.unk_token or "") if id is None else id

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        if isinstance(ids, int):
            return self._convert_id_to_token(ids)
        skipped = set(self.all_special_ids) if skip_special_tokens else ()
        return [self._convert_id_to_token(id) for id in map(int, ids) if id not in skipped]

    def _convert_id_to_token(self, index: int) -> str | None:
        return self._backend_for_ids().core.id_to_token(index)

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> Any:
        return self._backend_for_ids().core.convert_tokens_to_string(tokens)

    # The template

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return sum(part.sequence < 0 for part in self._backend_for_texts().templates[pair])

    def _filled_template(self, first: Sequence[int], second: Sequence[int] | None) -> list[Part]:
        return [
            part._replace(id=id)
            for part in self._backend_for_texts().templates[second is not None]
            for id in ([part.id] if part.sequence < 0 else [first, second or []][part.sequence])
        ]

    def build_inputs_with_special_tokens(
        self, token_ids_0: Sequence[int], token_ids_1: Sequence[int] | None = None
    ) -> list[int]:
        return [part.id for part in self._filled_template(token_ids_0, token_ids_1)]

    def create_token_type_ids_from_sequences(
        self, token_ids_0: Sequence[int], token_ids_1: Sequence[int] | None = None
    ) -> list[int]:
        return [part.type_id for part in self._filled_template(token_ids_0, token_ids_1)]

    def get_special_tokens_mask(
        self,
        token_ids_0: Sequence[int],
        token_ids_1: Sequence[int] | None = None,
        already_has_special_tokens: bool = False,
    ) -> list[int]:
        if already_has_special_tokens:
            return list(super().get_special_tokens_mask(token_ids_0, token_ids_1, True))
        return [int(part.sequence < 0) for part in self._filled_template(token_ids_0, token_ids_1)]

    # The two sides of a translation

    def _switch_to_input_mode(self) -> None:
        self.__dict__["_encodes_target"] = False

    def _switch_to_target_mode(self) -> None:
        self._encodes_target = "_switch_to_target_mode" in vars(self.original)

    def _backend_for_texts(self) -> Backend:
        return self._tokenizer.target if self._encodes_target else self._tokenizer

    def _core_for_texts(self) -> isotok.Tokenizer:
        return self._backend_for_texts().core

    def _backend_for_ids(self) -> Backend:
        return self._tokenizer
