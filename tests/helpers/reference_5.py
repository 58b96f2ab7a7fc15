"""transformers 5, the reference for chats. `ask` runs one of the functions below under it."""

import json
import os
import sys
from functools import cache

from helpers.other_versions import asker
from helpers.paths import TRANSFORMERS_5

VERSION = "5.27.1"


class TemplateRefusal(Exception):
    """The words that a template gave to `raise_exception`."""


def _start():
    os.environ["TRANSFORMERS_VERBOSITY"] = "error"
    # Importing PyTorch would take seconds.
    sys.modules["torch"] = None
    import transformers
    from jinja2 import TemplateError
    from jinja2.defaults import DEFAULT_FILTERS

    assert transformers.__version__ == VERSION
    # Published templates use these, and transformers lacks them.
    DEFAULT_FILTERS.update(from_json=json.loads, fromjson=json.loads)

    def reworded(error):
        is_refusal = type(error) is TemplateError
        return TemplateRefusal(str(error)) if is_refusal else Exception(repr(error))

    return reworded


ask = asker("transformers 5", TRANSFORMERS_5, _start)


@cache
def _tokenizer(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def render(folder, messages, **options):
    return _tokenizer(folder).apply_chat_template(messages, tokenize=False, **options)


def encode(folder, texts, **options):
    return _tokenizer(folder)(texts, **options)["input_ids"]


def generation_blocks(messages, **options):
    """The text, and the spans that its `{% generation %}` blocks printed."""
    from transformers.utils import chat_template_utils as chats

    [text], [blocks] = chats.render_jinja_template(
        [chats._normalize_chat_messages(messages)], return_assistant_tokens_mask=True, **options
    )
    return text, blocks


def save(folder, target, **options):
    from transformers import AutoTokenizer

    AutoTokenizer.from_pretrained(folder, **options).save_pretrained(target)
