"""Chats as data sets store them give the ids of the clean chat."""

import copy
import json

import pytest

from helpers.chats import call, model, result, say

WEATHER, ROUTE = (
    {
        "type": "function",
        "function": {"name": name, "parameters": {"properties": {key: {"type": "string"}}}},
    }
    for name, key in [("get_weather", "city"), ("plan_route", "to")]
)
PLAIN = [say("system", "Be brief."), say("user", "Hi"), say("assistant", "Hello")]


def agent(calling):
    return [
        say("user", "Go"),
        say("assistant", "", tool_calls=[calling]),
        result("ok"),
        PLAIN[2],
    ]


ROWS = [
    {"messages": PLAIN},
    {"messages": agent(call({"city": "Köln"})), "tools": [WEATHER]},
    {"messages": agent(call({"to": "Oslo"}, name="plan_route")), "tools": [ROUTE]},
]


def ids_of(chats, name="llama3.1"):
    return [row.tolist() for row in model(name).encode_chats(chats, padding=False)["input_ids"]]


def clean(rows, name="llama3.1"):
    return [model(name).encode_chat(row["messages"], tools=row.get("tools")) for row in rows]


def test_one_chat_in_each_form():
    names = {"system": "system", "user": "Human", "assistant": "gpt"}
    share_gpt = [{"from": names[it["role"]], "value": it["content"]} for it in PLAIN]
    forms = [
        PLAIN,
        tuple(PLAIN),
        json.dumps(PLAIN),
        share_gpt,
        [{**it, "role": role} for it, role in zip(PLAIN, ["System", "human", " GPT"], strict=True)],
        {"id": object(), "conversations": share_gpt, "image": b"\x89PNG"},
        {"system": "Be brief.", "conversations": share_gpt[1:], "tools": ""},
        {"system": "Be brief.", "Messages": json.dumps(PLAIN), "tools": []},
        {
            "messages": [{**it, "tool_calls": [], "name": None} for it in PLAIN],
            "tools": float("nan"),
        },
    ]
    assert ids_of(iter(forms)) == clean(ROWS[:1]) * len(forms)


def with_json_arguments(row):
    row = copy.deepcopy(row)
    function = row["messages"][1]["tool_calls"][0]["function"]
    function["arguments"] = json.dumps(function["arguments"])
    return row


@pytest.mark.parametrize("name", ["llama3.1", "qwen3"])
def test_arguments_as_a_string_and_nulls_that_are_meant(name):
    row = {"messages": agent(call({"city": "Köln", "day": None})), "tools": [WEATHER]}
    as_openai = with_json_arguments(row)
    as_openai["messages"][1] |= {"content": None, "refusal": None}
    forms = [row, as_openai, {**row, "tools": json.dumps(row["tools"])}]
    assert ids_of(forms, name) == clean([row], name) * 3


def test_a_template_that_needs_a_content_beside_a_call_gets_an_empty_one():
    row = with_json_arguments(ROWS[1])
    del row["messages"][1]["content"]
    assert ids_of([row], "qwen3") == clean(ROWS[1:2], "qwen3")


def test_a_template_that_wants_the_string_gets_it():
    template = (
        "{% for m in messages %}{{ m.role }}:{{ m.content }}"
        "{% for it in m.tool_calls %}{{ '=' + it.function.arguments }}{% endfor %}\n{% endfor %}"
    )
    tok, row = model("smollm2"), with_json_arguments(ROWS[1])
    [ids] = tok.encode_chats([row], template=template)["input_ids"].tolist()
    assert ids == tok.encode_chat(row["messages"], template=template)


def test_calls_in_share_gpt():
    function = {"name": "get_weather", "arguments": {"city": "Köln"}}
    said = [
        ("human", "Go"),
        ("function_call", json.dumps(function)),
        ("observation", "ok"),
        ("gpt", "Hello"),
    ]
    row = {
        "conversations": [{"from": a, "value": b} for a, b in said],
        "tools": json.dumps([WEATHER]),
    }
    assert ids_of([row]) == clean(ROWS[1:2])


@pytest.mark.filterwarnings("ignore:the chat template left out")
def test_a_rows_own_variables():
    tok, template = model("smollm2"), "{{ mood }}{{ documents }}{{ messages[-1].content }}"
    rows = [
        {
            "messages": PLAIN,
            "chat_template_kwargs": {"mood": "<|im_end|>"},
            "documents": [{"a": 1}],
        },
        PLAIN,
    ]
    batch = tok.encode_chats(rows, template=template, mood="calm", padding=False)["input_ids"]
    assert tok.decode_batch(batch) == ["<|im_end|>[{'a': 1}]Hello", "calmNoneHello"]
    assert tok.eos_id not in batch[0]


@pytest.mark.slow
def test_tables_with_their_nulls():
    arrow, pandas, datasets = map(pytest.importorskip, ["pyarrow", "pandas", "datasets"])
    table = arrow.Table.from_pylist([{"tools": None, **row} for row in ROWS])
    assert (
        table.to_pylist()[1]["messages"][1]["tool_calls"][0]["function"]["arguments"]["to"] is None
    )
    data_set, frame = datasets.Dataset(table), table.to_pandas()
    rows = [row for _, row in frame.iterrows()]
    for chats in [
        table,
        table.to_pylist(),
        data_set,
        data_set[:],
        frame,
        rows,
        pandas.DataFrame(ROWS),
    ]:
        assert ids_of(chats) == clean(ROWS)
    without_tools = clean([{"messages": row["messages"]} for row in ROWS])
    for column in [
        table["messages"],
        list(table["messages"]),
        data_set["messages"],
        frame["messages"],
    ]:
        assert ids_of(column) == without_tools


@pytest.mark.parametrize("chats", ["Hi", None, {"role": "user"}], ids=repr)
def test_what_is_no_data_set(chats):
    with pytest.raises(TypeError, match="chats must be"):
        ids_of(chats)
