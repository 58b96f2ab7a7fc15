"""Translation models: mBART, NLLB, M2M100, SeamlessM4T, Speech2Text and Marian."""

import sys
from collections.abc import Mapping
from typing import Any

from isotok.compat.transformers.backend import Backend
from isotok.compat.transformers.installed import parameters_of
from isotok.compat.transformers.tokenizer import Tokenizer


def _language(name: str) -> property:
    def get(self: "Languages") -> Any:
        code = self._tokenizer.settings.get(name) or parameters_of(self.original).get(name)
        return self._spelled(code or (self._usual_source() if name == "src_lang" else None))

    def set_(self: "Languages", code: str | None) -> None:
        if self._spelled(code) != get(self):
            self._change({name: code})

    return property(get, set_)


class Languages(Tokenizer):
    """A class whose template holds a language's token."""

    src_lang = _src_lang = _language("src_lang")
    tgt_lang = _tgt_lang = _language("tgt_lang")

    def _spelled(self, code: str | None) -> str | None:
        return code

    def _usual_source(self) -> str | None:
        """The language that the core has put into the template, where no setting names one."""
        core, (before, after) = self._tokenizer.core, self._tokenizer.markers_around()
        tokens = [core.id_to_token(id) or "" for id in before + after if id != core.eos_id]
        return (
            tokens[0].strip("_") if tokens and "src_lang" in parameters_of(self.original) else None
        )

    def set_src_lang_special_tokens(self, src_lang: str) -> None:
        self.src_lang = src_lang

    def set_tgt_lang_special_tokens(self, tgt_lang: str) -> None:
        self.tgt_lang = tgt_lang

    @property
    def prefix_tokens(self) -> list[int]:
        return self._backend_for_texts().markers_around()[0]

    @property
    def suffix_tokens(self) -> list[int]:
        return self._backend_for_texts().markers_around()[1]

    def get_lang_token(self, lang: str) -> str:
        return lang if self._tokenizer.core.token_to_id(f"__{lang}__") is None else f"__{lang}__"

    def get_lang_id(self, lang: str) -> int:
        id = self._tokenizer.core.token_to_id(self.get_lang_token(lang))
        if id is None:
            raise KeyError(lang)
        return id

    @property
    def lang_code_to_id(self) -> dict[str, int]:
        codes = getattr(sys.modules[self.original.__module__], "FAIRSEQ_LANGUAGE_CODES", None)
        if codes is None:
            raise AttributeError("lang_code_to_id")
        # M2M100 has a list for each of its models.
        if isinstance(codes, dict):
            codes = codes[self.init_kwargs.get("language_codes", "m2m100")]
        ids = {code: self._tokenizer.core.token_to_id(self.get_lang_token(code)) for code in codes}
        return {code: id for code, id in ids.items() if id is not None}


class Seamless(Languages):
    def _spelled(self, code: str | None) -> str | None:
        return code and f"__{code.strip('_')}__"


class Marian(Tokenizer):
    def _own_attributes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {name: settings[name] for name in ("source_lang", "target_lang", "separate_vocabs")}

    def _backend_for_ids(self) -> Backend:
        return self._tokenizer.target if self.separate_vocabs else self._tokenizer
