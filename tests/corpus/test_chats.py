"""Reading chats: the forms of files and rows, bad rows, and the options."""

import gzip
import json
import pickle
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import isotok
from helpers.chat_corpus import as_lines, chat, chatty, one_by_one, with_masks
from helpers.chats import WEATHER, agent_chat, model, say

CHATS = [chat(number) for number in range(70)]
ROWS = [{"id": number, "messages": each} for number, each in enumerate(CHATS)]
LONG = [say("user", "word " * 4000), say("assistant", "Yes")]


def parquet(rows, schema=None, **options):
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows, schema)
    pq.write_table(table, stream := pa.BufferOutputStream(), row_group_size=8, **options)
    return stream.getvalue().to_pybytes()


def share_gpt(messages):
    names = {"user": "human", "assistant": "gpt"}
    return [{"from": names[each["role"]], "value": each["content"]} for each in messages]


@pytest.fixture
def run(tmp_path):
    def run(name, content=None, tok=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        options = {"chat": True, "workers": 1, "overwrite": True, **options}
        return isotok.tokenize_corpus(tok or chatty(), tmp_path / name, tmp_path / "out", **options)

    return run


AS_MAPS = pa.schema({"messages": pa.list_(pa.map_(pa.string(), pa.string()))})
AS_BYTES = pa.schema({"messages": pa.binary()})
FILES = {
    "objects.jsonl": as_lines(ROWS),
    "lists.jsonl": as_lines(CHATS),
    "windows.jsonl": b"\xef\xbb\xbf" + as_lines(ROWS).replace(b"\n", b"\r\n\r\n"),
    "packed.jsonl.gz": gzip.compress(as_lines(CHATS), mtime=0),
    "share-gpt.json": json.dumps(
        [{"Conversations": share_gpt(it)} for it in CHATS], indent=1
    ).encode(),
    "lists.json": as_lines([CHATS]),
    "with-a-role.json": as_lines([[{"role": "Holmes", **row} for row in ROWS]]),
    "part-00000": as_lines(ROWS),
    "part-00001": as_lines([CHATS]),
    "structs.parquet": parquet([{**row, "image": b"\x89PNG"} for row in ROWS]),
    "maps.parquet": parquet(ROWS, AS_MAPS),
    "strings.parquet": parquet([{"messages": json.dumps(it)} for it in CHATS]),
    "bytes.parquet": parquet([{"messages": as_lines([it])} for it in CHATS], AS_BYTES),
    "dates.parquet": parquet(
        [{"conversation": [{**m, "at": datetime(2020, 1, 1)} for m in it]} for it in CHATS]
    ),
}


@pytest.mark.parametrize("shard_size", ["1K", "1M"])
@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file(run, name, shard_size):
    assert with_masks(run(name, FILES[name], shard_size=shard_size)) == one_by_one(CHATS)


@pytest.mark.parametrize("chats", [CHATS[:1], [LONG, CHATS[1]]], ids=["alone", "long"])
def test_a_first_line_that_is_a_list_of_messages_is_no_array_of_rows(run, chats):
    assert with_masks(run("a.jsonl", as_lines(chats), shard_size="8K")) == one_by_one(chats)


@pytest.mark.parametrize(("name", "save"), [("a.jsonl", as_lines), ("a.parquet", parquet)])
def test_a_field_names_the_messages_and_the_tools_still_count(run, name, save):
    content = save([{"messages": chat(1), "chosen": chat(2), "tools": json.dumps([WEATHER])}])
    assert with_masks(run(name, content, field="chosen")) == one_by_one([chat(2)], tools=[WEATHER])
    with pytest.raises(isotok.InputError, match=r"1: there is no \w+ 'other'.*'chosen'"):
        run(name, field="other")


@pytest.mark.slow
def test_a_published_template_and_ids_of_32_bits(run):
    tok, chats = model("llama3.1"), [agent_chat(8), chat(3)]
    made = run("a.jsonl", as_lines(chats), tok)
    assert (made.manifest["dtype"], with_masks(made)) == ("<u4", one_by_one(chats, tok))


@pytest.mark.parametrize(
    ("train_on", "trained"),
    [
        (None, "one<|endoftext|>one more<|endoftext|>"),
        ("last", "one more<|endoftext|>"),
        ("all", chatty().render_chat(chat(0) + chat(1))),
    ],
)
def test_what_is_trained_on(run, train_on, trained):
    made = run("a.jsonl", as_lines([chat(0) + chat(1)]), train_on=train_on)
    assert chatty().decode(made[0][made.mask(0)]) == trained
    assert made.manifest["trained"] == made.mask(0).sum()


def test_masks_by_index(run, gpt2):
    made = run("a.jsonl", as_lines(CHATS), shard_size="1K")
    masks = [mask for _, mask in one_by_one(CHATS)]
    assert pickle.loads(pickle.dumps(made)).mask(-2).tolist() == masks[-2]
    assert [mask.tolist() for mask in made.mask(slice(5, 40, 9))] == masks[5:40:9]
    with pytest.raises(IndexError, match="no document -71"):
        made.mask(-71)
    with pytest.raises(isotok.InputError, match=r"holds texts.*--chat"):
        run("a.txt", b"Hello", gpt2, chat=False).mask(0)


def test_a_data_sets_folder(run, tmp_path):
    (data := tmp_path / "data").mkdir()
    files = {
        "README.md": b"# Chats",
        "about.json": b'{"conversations": 70}',
        "metadata.jsonl": as_lines(ROWS[:2]),
        "stats.csv": b"split,,rows\ntrain,,70\n",
        "train.parquet": parquet(ROWS[2:]),
    }
    for name, content in files.items():
        (data / name).write_bytes(content)
    with pytest.warns(UserWarning, match=r"left out.*README\.md.*about\.json.*stats\.csv"):
        assert with_masks(run("data")) == one_by_one(CHATS)


GOOD = as_lines(ROWS[:1])
BAD_LINES = {
    as_lines([chat(1)[:1]]): "nothing to train on",
    b'{"messages": [\n': "this is not JSON",
    as_lines([[{"content": "Hi"}]]): "role",
    GOOD.replace(b"Count", b"\xff"): "byte 0xff is not UTF-8",
    b'{"text": "Hi"}\n': "no field 'messages'; --field can name one of 'text'",
    b'{"messages": null}\n': "'messages' holds no messages",
    as_lines(chat(1)[:1]): "this is one message",
    b"null\n": "not a list",
}


@pytest.mark.parametrize(("line", "cause"), BAD_LINES.items(), ids=BAD_LINES.values())
def test_the_first_bad_row_stops_the_job(run, line, cause):
    with pytest.raises(isotok.InputError, match=rf"a\.jsonl, line 31: .*{cause}"):
        run("a.jsonl", GOOD * 30 + line + b"{\n", shard_size="1K")


def test_bad_rows_are_listed_in_order(run, skipped):
    content = b"".join(GOOD * 4 + line for line in BAD_LINES)
    made = run("a.jsonl", content, skip_bad=True, shard_size="2K")
    assert with_masks(made) == one_by_one(CHATS[:1]) * 32
    assert [(it["file"], it["line"]) for it in skipped()] == [
        ("a.jsonl", n) for n in range(5, 41, 5)
    ]
    assert all(
        cause in it["reason"] for cause, it in zip(BAD_LINES.values(), skipped(), strict=True)
    )


def test_a_broken_first_line_and_an_array_that_is_cut_short(run, skipped):
    made = run("a.jsonl", as_lines(CHATS[:1])[:40] + b"\n" + as_lines(CHATS), skip_bad=True)
    assert (len(made), [it["line"] for it in skipped()]) == (70, [1])
    made = run("a.json", b"[\n" + GOOD + b",[]\n," + GOOD + b",{", skip_bad=True)
    assert (len(made), [it["line"] for it in skipped()]) == (2, [3, 5])


def test_bad_rows_in_parquet(run, skipped):
    rows = [*(as_lines([it]) for it in CHATS[:9]), None, b"\xff", b"[1]", as_lines(CHATS[9:10])]
    table = pa.table({"messages": pa.array(rows, pa.binary()).view(pa.string())})
    assert with_masks(run("a.parquet", parquet(table), skip_bad=True)) == one_by_one(CHATS[:10])
    assert [it["row"] for it in skipped()] == [10, 11, 12]


def test_a_change_in_any_column_of_a_chat_is_noticed(run):
    def saved(name):
        rows = [{"messages": chat(1), "tools": json.dumps([{"name": name}])}]
        return parquet(rows, compression="none")

    run("a.parquet", saved("aaa"))
    with pytest.raises(isotok.InputError, match=r"a\.parquet has changed since"):
        run("a.parquet", saved("bbb"), overwrite=False)


@pytest.mark.slow
def test_a_chat_that_exhausts_the_memory_costs_no_other(run, skipped):
    tok = isotok.load("gpt2", limits=isotok.Limits(memory=32 << 20)).with_chat_template(
        "{% for m in messages %}{{ m.content * m.get('times', 1) }}{% endfor %}"
    )
    huge = [say("user", "a " * 50_000, times=5), *[say("assistant", "b", x=[[]] * 200_000)]]
    made = run("a.jsonl", as_lines([chat(1), huge, chat(2)]), tok, skip_bad=True)
    assert with_masks(made) == one_by_one([chat(1), chat(2)], tok)
    assert [(it["line"], "memory" in it["reason"]) for it in skipped()] == [(2, True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bos": True}, "--bos does not go with --chat"),
        ({"eos": "!"}, "--eos does not go"),
        ({"lines": True}, "--lines does not go"),
        ({"separator": ""}, "--separator does not go"),
        ({"raw": True}, "--raw does not go"),
        ({"delimiter": ";"}, "--delimiter does not go"),
        ({"format": "text"}, "--format text does not go"),
        ({"format": "csv"}, "--format csv does not go"),
        ({"field": ""}, "must not be empty"),
        ({"train_on": "user"}, "train_on must be"),
        ({"train_on": "assistant", "chat": False}, "add --chat"),
        ({"tok": isotok.load("gpt2")}, "no chat template"),
    ],
)
def test_what_is_refused_before_anything_is_written(run, tmp_path, options, message):
    with pytest.raises(isotok.InputError, match=message):
        run("a.jsonl", GOOD, **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_plain_text_and_tables_hold_no_chats(run, name):
    with pytest.raises(isotok.InputError, match=rf"not from plain text or a table: .*{name}"):
        run(name, b"messages\nHello\n")


@pytest.mark.parametrize("field", [None, "messages"])
@pytest.mark.parametrize("name", ["objects.jsonl", "lists.jsonl", "lists.json", "structs.parquet"])
def test_the_job_for_texts_points_to_chat(run, name, field):
    with pytest.raises(isotok.InputError, match="with --chat"):
        run(name, FILES[name], chat=False, field=field)
