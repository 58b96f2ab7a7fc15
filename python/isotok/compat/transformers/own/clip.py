"""CLIP. The core decodes each word's end as a space, and transformers drops the last one."""

from typing import Any

from isotok.compat.transformers.tokenizer import Tokenizer


class Clip(Tokenizer):
    def _decode(self, *arguments: Any, **options: Any) -> Any:
        return super()._decode(*arguments, **options).strip()
