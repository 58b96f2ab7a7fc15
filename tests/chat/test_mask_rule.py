"""The mask's rule, on random chats with every published template: all that the model would have
generated is 1, with the marker at which it stops, and nothing that others wrote is.

What a model generates is read off the template, and not off the mask's own reasoning. It is given
the chat before a message with the generation prompt, and goes on to the chat with that message.
"""

import random
import re
from contextlib import suppress

import pytest

import isotok
from helpers.chats import ALL_TEMPLATES, TOKENS, template
from helpers.marks import FULL
from helpers.random_chats import BY_ASSISTANT, BY_OTHERS, random_chat

# An id for each byte, so that the mask has an entry for each.
BYTES = isotok.load(b"#version: 0.2\n")
CHATS_PER_TEMPLATE = 200 if FULL else 25
# Some templates render nothing without these.
VARIABLES = {**TOKENS, "functions": "[]", "datetime": "Today"}
NEEDED = {"command-r-plus-rag": {"documents": []}, "command-r-plus-tool_use": {"tools": []}}

# The markers with which the published templates end what a model writes.
STOPS = re.compile(
    rb"(</s>|<sep>|<seed:eos>|<turn\|>|<end_of_(turn|utterance)>|<\|tool_response>"
    rb"|<\|(im_end|eo[tm]_id|end|end_of_text|return|call|message_sep|END_OF_TURN_TOKEN"
    rb"|user|observation|assistant_end|tools_suffix)\|>|" + "<｜end▁of▁sentence｜>)$".encode()
)
# These print no marker after some answers, or one that their model does not know.
UNCLOSED = {"chatglm3", "more/bytedance-seed-oss", "more/cohereforai-c4ai-command-r-plus-tool_use"}
# With these, a prompt is never the start of the answered chat. Most add instructions at its end.
NO_PREFIX = {
    *NEEDED,
    "more/cohereforai-c4ai-command-r-plus-tool_use",
    "mirothinker",
    "qwen-qwq-32b",
}
HEADERS = re.compile(
    rb"<\|im_start\|>|<\|start_header_id\|>|<\|START_OF_TURN_TOKEN\|>|<start_of_turn>|<\|turn>"
    rb"|<\|assistant(_start)?\|>|<\|im_(user|system|assistant)\|>|\[/?INST\]|\[TOOL_RESULTS\]"
    rb"|<seed:bos>|</?tool_response>|<tool_response\|>|" + "<｜User｜>|<｜tool▁output".encode()
)


def render(chat, **changes):
    """The text's bytes, or None if the template refuses the chat."""
    with suppress(isotok.InputError):
        return BYTES.render_chat(**{**chat, **changes}).encode()
    return None


def check_authors(text, mask):
    for letter, bit in [(BY_ASSISTANT, 1), (BY_OTHERS, 0)]:
        assert all(mask[found.start()] == bit for found in re.finditer(letter.encode(), text))


def check_stretches(name, text, mask):
    for found in re.finditer(b"\1+", mask):
        stretch, rest = text[found.start() : found.end()], text[found.end() :]
        assert not HEADERS.search(stretch), stretch
        # Where a template has no closing, nothing follows the last answer or parts two answers.
        is_open = not rest.strip() or re.match(rb"\s*<\|(assistant(_start)?\|>|turn>model)", rest)
        assert STOPS.search(stretch.rstrip()) or is_open or name in UNCLOSED, (stretch, rest)


def check_turn(chat, index, text, mask):
    """Returns whether the template keeps the text before the message as it is, so that it shows
    where the model starts."""
    messages = chat["messages"]
    prompt = render(chat, messages=messages[:index], add_generation_prompt=True)
    answered = render(chat, messages=messages[: index + 1], add_generation_prompt=False)
    if not (prompt and answered and text.startswith(prompt) and answered.startswith(prompt)):
        return False
    start = len(prompt)
    written = answered[start:].rstrip()
    # A message may itself begin as the prompt ends, and a template may repeat a header.
    if not written or "<think>" in str(messages[index].get("content")) or HEADERS.match(written):
        return False
    assert (mask[start - 1], mask[start]) == (0, 1), (prompt[-40:], written)
    # A turn of Phi-3 ends at <|end|>, though its template puts </s> after the last.
    written = re.sub(rb"(?<=<\|end\|>)\n</s>$", b"", written)
    if text.startswith(written, start) and not HEADERS.search(written):
        assert all(mask[start : start + len(written)]), written
    return True


@pytest.mark.parametrize("name", ALL_TEMPLATES)
def test_the_mask_is_what_the_model_would_have_generated(name):
    # Generation blocks are their author's choice, and are compared with transformers elsewhere.
    source = re.sub(
        r"({%-? *)(end)?generation",
        lambda tag: tag[1] + ("endif" if tag[2] else "if 1"),
        template(name),
    )
    rng, rendered, turns = random.Random(name), 0, 0
    for _ in range(40 * CHATS_PER_TEMPLATE):
        chat = {**random_chat(rng), **VARIABLES, **NEEDED.get(name, {}), "template": source}
        if (text := render(chat)) is None:
            continue
        mask = bytes(BYTES.encode_chat_with_mask(**chat)[1])
        assert len(mask) == len(text)
        try:
            check_authors(text, mask)
            check_stretches(name, text, mask)
            roles = [message["role"] for message in chat["messages"]]
            for index in range(1, len(roles)):
                if roles[index] == "assistant" and roles[index - 1] in ("user", "tool"):
                    turns += check_turn(chat, index, text, mask)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{chat['messages']}") from error
        if (rendered := rendered + 1) == CHATS_PER_TEMPLATE:
            break
    assert rendered == CHATS_PER_TEMPLATE
    assert turns > 0 or name in NO_PREFIX


@pytest.mark.filterwarnings("ignore:the chat template left out")
@pytest.mark.parametrize("name", ALL_TEMPLATES)
def test_chats_in_a_batch_get_the_masks_that_they_get_alone(name):
    rng, rows, wanted = random.Random(name), [], []
    options = {**VARIABLES, **NEEDED.get(name, {}), "template": template(name)}
    for _ in range(2 * CHATS_PER_TEMPLATE):
        messages = random_chat(rng)["messages"]
        # In a batch, arguments in a string are read, and a null makes this a table's chat.
        if "'arguments': '" in repr(messages):
            continue
        rows.append([{key: it for key, it in one.items() if it is not None} for one in messages])
        with suppress(isotok.InputError):
            ids, mask = BYTES.encode_chat_with_mask(rows[-1], **options)
            wanted.append(
                (len(rows) - 1, [id_ if on else -100 for id_, on in zip(ids, mask, strict=True)])
            )
    batch = BYTES.encode_chats(rows, padding=False, skip_bad=True, **options)
    labels = {
        index: row.tolist() for index, row in zip(batch["rows"], batch["labels"], strict=True)
    }
    for index, row in wanted:
        assert labels.get(index, [-100] * len(row)) == row, rows[index]
