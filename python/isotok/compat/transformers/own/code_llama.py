"""Code Llama. Its class takes `<FILL_ME>` or a suffix for a gap to fill, and the core does not."""

from collections.abc import Mapping
from typing import Any

from isotok.compat.transformers.calling import refuse
from isotok.compat.transformers.tokenizer import Tokenizer

_MARKERS = ["prefix_token", "middle_token", "suffix_token", "eot_token"]


class CodeLlama(Tokenizer):
    def _own_attributes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        markers = {f"_{name}": settings[name] for name in _MARKERS}
        return markers | {"fill_token": settings["fill_token"]}

    def set_infilling_processor(self, *arguments: Any, **options: Any) -> None:
        refuse([f"filling in, at {self.fill_token} or before a suffix"], type(self).__name__)
