"""transformers 5, the reference for chats. It runs in a process of its own, since the other tests
need version 4 in theirs. This file is both the client and that process."""

import atexit
import json
import os
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from helpers.paths import TRANSFORMERS_5

VERSION = "5.27.1"


class TemplateRefusal(Exception):
    """The words that a template gave to `raise_exception`."""


@cache
def _process():
    if not TRANSFORMERS_5.exists():
        pytest.skip("needs transformers 5, which .ci/run installs")
    path = os.pathsep.join([str(TRANSFORMERS_5), str(Path(__file__).parents[1])])
    process = subprocess.Popen(
        [sys.executable, "-c", f"from {__name__} import _serve; _serve()"],
        env={**os.environ, "PYTHONPATH": path, "TRANSFORMERS_VERBOSITY": "error"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    atexit.register(process.communicate)
    return process


def ask(function, *arguments, **options):
    """What one of the functions below returns under version 5, or the error that it raises."""
    process = _process()
    pickle.dump((function, arguments, options), process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def _serve():
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    # Importing PyTorch would take seconds.
    sys.modules["torch"] = None
    import transformers
    from jinja2 import TemplateError
    from jinja2.defaults import DEFAULT_FILTERS

    assert transformers.__version__ == VERSION
    # Published templates use these, and transformers lacks them.
    DEFAULT_FILTERS.update(from_json=json.loads, fromjson=json.loads)
    while sys.stdin.buffer.peek():
        function, arguments, options = pickle.load(sys.stdin.buffer)
        try:
            reply = function(*arguments, **options)
        except Exception as error:
            is_refusal = type(error) is TemplateError
            reply = TemplateRefusal(str(error)) if is_refusal else Exception(repr(error))
        pickle.dump(reply, replies)
        replies.flush()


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
