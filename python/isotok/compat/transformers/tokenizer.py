"""What transformers' base class leaves to a tokenizer: the vocabulary, decoding and saving."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import transformers
from transformers import AddedToken

import isotok
from isotok._api.save import saved_files
from isotok._files.writing import write_all
from isotok.compat.transformers.backend import Backend, Part
from isotok.compat.transformers.calling import Calling, refuse

__all__ = ["Tokenizer", "refuse"]

_IS_VERSION_4 = transformers.__version__.startswith("4.")
_FLAGS = ["content", "single_word", "lstrip", "rstrip", "normalized", "special"]
_MARKER_SETTINGS = {"add_bos_token": 0, "add_eos_token": -1}
# The fast classes ignore these.
_DECODE_OPTIONS = {"spaces_between_special_tokens", "use_source_tokenizer"}


def _setting(name: str) -> property:
    """An attribute that decides ids, so that setting it makes a new backend."""

    def get(self: Tokenizer) -> Any:
        return self._tokenizer.settings.get(name, self._defaults.get(name))

    def set_(self: Tokenizer, value: Any) -> None:
        if value == get(self):
            return
        backend = self._tokenizer.with_settings({name: value})
        if name in _MARKER_SETTINGS and not _IS_VERSION_4:
            # Version 5 rewrites the template of any class. The core follows version 4.
            has_marker = backend.templates[0][_MARKER_SETTINGS[name]].sequence < 0
            refuse([name] if has_marker != bool(value) else [], type(self).__name__)
        self._tokenizer = backend
        self.init_kwargs[name] = value

    return property(get, set_)


class Tokenizer(Calling):
    """`classes` has a subclass of this for each of transformers' classes, its `original`."""

    original: Any
    is_fast = True
    add_bos_token, add_eos_token = _setting("add_bos_token"), _setting("add_eos_token")
    src_lang, tgt_lang = _setting("src_lang"), _setting("tgt_lang")

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **options: Any) -> Tokenizer:
        from isotok.compat.transformers.auto import AutoTokenizer

        return AutoTokenizer.from_pretrained(pretrained_model_name_or_path, **options)

    @classmethod
    def _from_folder(
        cls, folder: Path, defaults: dict[str, Any], backend: Backend, options: dict[str, Any]
    ) -> Any:
        return super().from_pretrained(folder, _parts=_Parts(backend, folder, defaults), **options)

    def __init__(self, _parts: _Parts, **settings: Any) -> None:
        self.__dict__.update(
            _tokenizer=_parts.backend,
            _folder=_parts.folder,
            _defaults={key: _parts.defaults.get(key) for key in ("src_lang", *_MARKER_SETTINGS)},
            _encodes_target=False,
        )
        roles = {key: value for key, value in _parts.defaults.items() if key.endswith("_token")}
        settings = {key: value for key, value in roles.items() if isinstance(value, str)} | settings
        for key in ("added_tokens_decoder", "tokenizer_file", "vocab_file", "__slow_tokenizer"):
            settings.pop(key, None)
        lists = ("additional_special_tokens", "extra_special_tokens")
        sentinels = settings.get("extra_ids", _parts.defaults.get("extra_ids"))
        if sentinels and not any(settings.get(key) for key in lists):
            settings[lists[0]] = [f"<extra_id_{number}>" for number in range(sentinels)]
        super().__init__(**_parts.backend.left_sides() | settings)
        self.add_prefix_space = settings.get("add_prefix_space", False)
        if "do_lower_case" in _parts.defaults:
            self.do_lower_case = settings.get("do_lower_case", _parts.defaults["do_lower_case"])
        added = self.added_tokens_encoder
        self.add_tokens([token for token in self.all_special_tokens if token not in added], True)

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
            self._tokenizer: Backend = self._tokenizer.with_tokens(new)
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
        return self._tokenizer.core.id_to_token(index)

    # Texts and templates

    def tokenize(
        self, text: Any, pair: Any = None, add_special_tokens: bool = False, **options: Any
    ) -> list[str]:
        if isinstance(text, str) and not pair and not options:
            return self._core_for_texts().tokenize(
                text, add_special=add_special_tokens, parse_special=not self.split_special_tokens
            )
        return list(self(text, pair, add_special_tokens=add_special_tokens, **options).tokens())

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

    # Translation models

    def _switch_to_input_mode(self) -> None:
        self.__dict__["_encodes_target"] = False

    def _switch_to_target_mode(self) -> None:
        self._encodes_target = "_switch_to_target_mode" in vars(self.original)

    def _backend_for_texts(self) -> Backend:
        return self._tokenizer.target if self._encodes_target else self._tokenizer

    def _core_for_texts(self) -> isotok.Tokenizer:
        return self._backend_for_texts().core

    @property
    def _build_translation_inputs(self) -> Any:
        """The translation pipeline uses this where there is one."""
        return self._translation_inputs if hasattr(self.original, "src_lang") else None

    def _translation_inputs(self, texts: Any, src_lang: str, tgt_lang: str, **options: Any) -> Any:
        if not src_lang or not tgt_lang:
            raise ValueError("this model needs a src_lang and a tgt_lang to translate")
        self.src_lang = src_lang
        inputs = self(texts, **options)
        inputs["forced_bos_token_id"] = self.get_lang_id(tgt_lang)
        return inputs

    def get_lang_id(self, lang: str) -> int:
        ids = self._tokenizer.added_ids
        return ids[lang] if lang in ids else ids[f"__{lang}__"]

    # Decoding

    def convert_tokens_to_string(self, tokens: Iterable[str]) -> str:
        return self._tokenizer.core.convert_tokens_to_string(tokens)

    def _decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        **others: Any,
    ) -> str:
        refuse(others.keys() - _DECODE_OPTIONS, "decode")
        if isinstance(token_ids, dict):
            token_ids = token_ids["input_ids"]
        ids = [token_ids] if isinstance(token_ids, int) else token_ids
        text = self._tokenizer.core.decode(ids, skip_special=skip_special_tokens, skip_unknown=True)
        cleans = clean_up_tokenization_spaces
        cleans = self.clean_up_tokenization_spaces if cleans is None else cleans
        if cleans and self._tokenizer.details["is_bpe"] and not _IS_VERSION_4:
            cleans = self.clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output
        return str(self.clean_up_tokenization(text)) if cleans else text

    # Saving

    def _slow_file_names(self) -> list[str]:
        names = self.original.vocab_files_names.values()
        return [name for name in names if name not in ("tokenizer.json", "tokenizer_config.json")]

    def save_vocabulary(
        self, save_directory: str | os.PathLike[str], filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        """Copies the files of the slow class, such as vocab.txt, if they are still there."""
        sources = [self._folder / name for name in self._slow_file_names()]
        files = {path.name: path.read_bytes() for path in sources if path.is_file()}
        return _written(files, save_directory, filename_prefix)

    def save_pretrained(
        self,
        save_directory: str | os.PathLike[str],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
        push_to_hub: bool = False,
        **options: Any,
    ) -> tuple[str, ...]:
        """The base class overwrites files one by one, so it gets a folder of its own."""
        options.update(legacy_format=legacy_format, filename_prefix=filename_prefix)
        with tempfile.TemporaryDirectory() as temporary:
            # `push_to_hub` names the repository after the folder.
            folder = Path(temporary, Path(os.path.abspath(save_directory)).name)  # noqa: PTH100
            saved = super().save_pretrained(str(folder), **options)
            paths = sorted(path for path in folder.rglob("*") if path.is_file())
            files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
            write_all(Path(save_directory), files)
            # Last, so that a failed upload leaves the saved files. Only changed files are sent.
            if push_to_hub:
                shutil.rmtree(folder)
                super().save_pretrained(str(folder), push_to_hub=True, **options)
        return tuple(str(Path(save_directory, Path(path).relative_to(folder))) for path in saved)

    def _save_pretrained(
        self,
        save_directory: str | os.PathLike[str],
        file_names: tuple[str, ...],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
    ) -> tuple[str, ...]:
        """The base class has written the configuration and the chat templates."""
        refuse(["legacy_format"] if legacy_format else [], "save_pretrained")
        # Version 5 leaves these out, and version 4 would then assume its class's defaults.
        path, settings = Path(file_names[0]), self._tokenizer.settings
        markers = {key: settings[key] for key in _MARKER_SETTINGS if key in settings}
        # transformers keeps these in tokenizer.json, as its last call left them.
        sides = {"padding_side": self.padding_side, "truncation_side": self.truncation_side}
        config = json.loads(path.read_bytes()) | markers | sides
        path.write_bytes(json.dumps(config, indent=2, ensure_ascii=False).encode() + b"\n")

        copies = self.save_vocabulary(save_directory, filename_prefix)
        # The rest is configuration, or the vocabulary once more.
        wanted = {"tokenizer.json", *self._slow_file_names()}
        files = saved_files(self._tokenizer.core._pool, Path(save_directory))
        files = {name: content for name, content in files.items() if name in wanted}
        copies += _written(files, save_directory, filename_prefix)
        return (*file_names, *sorted(set(copies)))


class _Parts:
    """Passes through the base class's `from_pretrained`, which would look inside a tuple."""

    def __init__(self, backend: Backend, folder: Path, defaults: dict[str, Any]) -> None:
        self.backend, self.folder, self.defaults = backend, folder, defaults


def _written(
    files: Mapping[str, bytes], folder: str | os.PathLike[str], prefix: str | None
) -> tuple[str, ...]:
    files = {f"{prefix}-{name}" if prefix else name: content for name, content in files.items()}
    write_all(Path(folder), files)
    return tuple(str(Path(folder, name)) for name in files)
