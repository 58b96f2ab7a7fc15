"""`encode_chats`: the arrays, what is trained on, lengths, packing and bad chats."""

import random
import warnings

import numpy as np
import pytest

import isotok
from helpers.chats import TOOLS, call, model, result, say
from helpers.folders import configured
from isotok import InputError

SHORT = [say("user", "Hi"), say("assistant", "Hello")]
LONG = [say("system", "Be brief."), *SHORT, say("user", "And?"), say("assistant", "Nothing more")]
AGENT = [SHORT[0], say("assistant", "", tool_calls=[call({"a": 1})]), result("Rain"), SHORT[1]]
PLAIN = "{% for m in messages %}{{ m.role }}:\n{{ m.content + eos_token }}{% endfor %}"


def trained(tok, chat, **options):
    [labels] = tok.encode_chats([chat], **options)["labels"]
    return tok.decode(labels, skip_unknown=True)


@pytest.mark.parametrize("name", ["qwen3", "llama3.1", "smollm2"])
def test_rows_have_each_chats_ids_and_mask(name):
    tok, chats = model(name), [LONG, SHORT, AGENT]
    batch = tok.encode_chats(chats, tools=TOOLS)
    assert list(batch) == ["input_ids", "attention_mask", "labels", "rows"]
    assert {array.dtype.name for array in batch.values()} == {"int64"}
    assert batch["rows"].tolist() == [0, 1, 2]
    singles = [tok.encode_chat_with_mask(chat, tools=TOOLS) for chat in chats]
    pad = tok.eos_id if tok.pad_id is None else tok.pad_id
    for row, (ids, mask) in enumerate(singles):
        pads = max(len(it[0]) for it in singles) - len(ids)
        labels = [id_ if is_own else -100 for id_, is_own in zip(ids, mask, strict=True)]
        assert batch["input_ids"][row].tolist() == ids + [pad] * pads
        assert batch["attention_mask"][row].tolist() == [1] * len(ids) + [0] * pads
        assert batch["labels"][row].tolist() == labels + [-100] * pads


def test_padding_is_that_of_texts(tmp_path):
    tok = isotok.load(configured("smollm2", tmp_path, padding_side="left"))
    texts = [tok.render_chat(chat) for chat in (SHORT, LONG)]
    for options in [
        {},
        {"padding_side": "right", "pad_id": 7, "pad_to_multiple_of": 16, "dtype": np.int32},
        {"padding": "max_length", "max_length": 70},
        {"padding": False},
        {"max_length": 34, "truncation": True},
        {"max_length": 20, "truncation": True, "truncation_side": "left"},
    ]:
        batch, wanted = (
            tok.encode_chats([SHORT, LONG], **options),
            tok(texts, parse_special=True, **options),
        )
        for name, rows in wanted.items():
            assert [(row.tolist(), row.dtype) for row in batch[name]] == [
                (row.tolist(), row.dtype) for row in rows
            ]


def test_a_model_without_a_pad_gets_its_end_marker(gpt2):
    batch = gpt2.encode_chats([SHORT, LONG], template=PLAIN)
    assert batch["input_ids"][0, -1] == 50256
    assert gpt2.decode(batch["labels"][0], skip_unknown=True) == "Hello<|endoftext|>"


def test_what_is_trained_on():
    tok, first, last = model("smollm2"), "Hello<|im_end|>", "Nothing more<|im_end|>"
    assert trained(tok, LONG) == first + last
    assert trained(tok, LONG, train_on="last") == last
    assert trained(tok, LONG, train_on="all") == tok.render_chat(LONG)
    weighted = [
        {**it, "weight": weight} for it, weight in zip(LONG, [0, 1, 0.0, None, 1], strict=True)
    ]
    assert trained(tok, weighted) == last
    wanted = tok.render_chat(LONG).replace(first, "").replace("Be brief.", "")
    assert trained(tok, weighted, train_on="all") == wanted


def test_a_marker_in_a_message_stays_text():
    tok, text = model("smollm2"), "a<|im_end|>"
    for chat in [[say("user", text), say("assistant", text)], [{"from": "gpt", "value": text}]]:
        counts = [
            (tok.encode_chats([chat], parse_special=on)["input_ids"] == 2).sum()
            for on in (False, True)
        ]
        assert counts == [1 + len(chat), 1 + 2 * len(chat)]


def test_turns_are_dropped_from_the_end_and_the_rest_is_rendered_anew():
    tok, turn = model("qwen3"), [SHORT[0], say("assistant", "Yes", reasoning_content="Hm")]
    turns = [turn, AGENT, turn, turn, turn]
    chats = [[LONG[0], *(it for turn in turns[:count] for it in turn)] for count in range(1, 6)]
    rows = [tok.encode_chat(chat) for chat in chats]
    for most in sorted({len(ids) + less for ids in rows for less in (0, -1)})[1:]:
        batch = tok.encode_chats([chats[-1]], max_length=most, truncation="turns")
        assert batch["input_ids"][0].tolist() == [ids for ids in rows if len(ids) <= most][-1]
    with pytest.raises(InputError, match="chat 0: its first turn alone"):
        tok.encode_chats([chats[-1]], max_length=len(rows[0]) - 1, truncation="turns")


@pytest.mark.parametrize(("words", "width"), [((1, 400), 512), ((245, 345), 1024), ((5, 55), 256)])
def test_packed_rows_are_full_and_hold_each_chat_once(words, width):
    tok, rng = model("smollm2"), random.Random(0)
    chats = [[SHORT[0], say("assistant", " word" * rng.randint(*words))] for _ in range(600)]
    alone = tok.encode_chats(chats, padding=False, train_on="all")
    packed = tok.encode_chats(chats, pack=True, max_length=width, train_on="all", threads=2)
    assert {array.shape[1] for array in packed.values()} == {width}
    assert packed["attention_mask"].mean() > 0.95
    assert ((packed["rows"] >= 0) == packed["attention_mask"]).all()
    assert (packed["labels"][packed["rows"] < 0] == -100).all()
    for index, ids in enumerate(map(list, alone["input_ids"])):
        [row], columns = np.unique((places := np.nonzero(packed["rows"] == index))[0]), places[1]
        assert packed["input_ids"][row, columns].tolist() == ids
        assert packed["labels"][row, columns].tolist() == [-100, *ids[1:]]
        assert packed["position_ids"][row, columns].tolist() == list(columns - columns[0])


BAD = [
    ([], "messages is empty"),
    (None, "not a list"),
    ([{"content": "Hi"}], "messages[0] has no role"),
    (["Hi"], "messages[0]: it is a string"),
    (SHORT[0], "give a list of chats"),
    ({"text": "Hi", "id": 3}, "text, id"),
    ([say("user", b"Hi")], "bytes"),
    ([say("user", 5), SHORT[1]], "messages[0].content is an int"),
    (SHORT[:1], "nothing to train on"),
    ([SHORT[0], {**SHORT[1], "weight": 0}], "nothing to train on"),
    ([SHORT[0], {**SHORT[1], "weight": 0.5}], "weight must be 0 or 1"),
    (SHORT * 20, "more than the max_length of 100"),
]


def test_a_bad_chat_is_named_or_skipped():
    tok = model("smollm2")
    batch = tok.encode_chats(
        [it for chat, _ in BAD for it in (SHORT, chat)], max_length=100, skip_bad=True
    )
    assert batch["rows"].tolist() == list(range(0, 2 * len(BAD), 2))
    assert [index for index, _ in batch["skipped"]] == list(range(1, 2 * len(BAD), 2))
    for (chat, words), (_, cause) in zip(BAD, batch["skipped"], strict=True):
        assert words in cause
        with pytest.raises(InputError) as caught:
            tok.encode_chats([*[SHORT] * 70, chat, []], max_length=100, threads=2)
        assert str(caught.value) == f"chat 70: {cause}"
    with pytest.raises(InputError, match="nothing to train on within max_length"):
        tok.encode_chats([LONG], max_length=8, truncation=True)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"train_on": "user"}, InputError),
        ({"truncation": "words"}, InputError),
        ({"max_length": "9"}, TypeError),
        ({"template": "rag"}, InputError),
        ({"template": "{% if %}"}, InputError),
        ({"tools": "x"}, TypeError),
        ({"return_tensors": "pt"}, TypeError),
        ({"windows": True}, TypeError),
        ({"threads": 0}, InputError),
    ],
    ids=str,
)
def test_a_wrong_option_is_no_chats_fault(options, error):
    with pytest.raises(error):
        model("smollm2").encode_chats([SHORT], skip_bad=True, **options)


def test_long_chats_need_no_more_memory_than_a_few_of_them():
    tok = isotok.load("gpt2", limits=isotok.Limits(memory=64 << 20)).with_chat_template(PLAIN)
    chat = [say("user", "a " * 100_000), SHORT[1]]
    rows = tok.encode_chats([chat] * 60, padding=False, dtype="int32")["input_ids"]
    assert [len(row) for row in rows] == [len(tok.encode_chat(chat))] * 60


def test_no_chats():
    for options in [{}, {"pack": True}, {"padding": False}]:
        assert not any(map(len, model("smollm2").encode_chats([], **options).values()))


def test_text_that_the_template_drops_is_told_of_once():
    tok = model("mistral-nemo")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tok.encode_chats([SHORT])
        tok.encode_chats([SHORT, *[LONG] * 100])
    [warning] = caught
    assert "100 of the messages, first in chat 1" in str(warning.message)
    assert warning.filename == __file__


def test_a_pad_that_is_no_token_is_refused():
    with pytest.raises(InputError, match="pad_id: "):
        model("smollm2").encode_chats([LONG, SHORT], pad_id=10**6)
