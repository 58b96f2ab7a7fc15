"""Version 2.0 of tokenizer.json: its own keys, folders, saving, and the files that are refused.
tests/exact/test_version_2.py compares its stages with the reference."""

import json
import pickle

import pytest

import isotok
from helpers import tokenizers_1 as reference
from helpers.paths import ROOT
from helpers.random_version_2 import metaspace, regex
from helpers.splitters import DEEPSEEK, LLAMA3
from helpers.tiny import added, load_json, tokenizer_json
from helpers.tokenizers_1 import ask
from helpers.zoo import zoo

TINY = json.loads((ROOT / "tests/identical/files/version-2-tokenizer.txt").read_text())
GO, STOP = 10, 11
TEXTS = ["", "ab a", " Hello  world's 12345\n", "naïve 日本語 😀", "a</s> b<s>c [SEP]<|endoftext|>"]
BOTH = {"add_special": True, "parse_special": True}


def token(content, **flags):
    return added(content, **{"control": False, **flags})


def split(source, syntax="fancy_regex"):
    return {"type": "Split", "pattern": regex(source, syntax)}


def letters(**stages):
    """Each character is a token, and any other is "?"."""
    vocab = {name: id_ for id_, name in enumerate("?ab ▁")}
    model = {"type": "BPE", "vocab": vocab, "merges": [], "unk_token": "?", "byte_level": False}
    return {"version": "2.0", "model": model, **stages}


def folder_of(document, **settings):
    files = {"tokenizer.json": document, "tokenizer_config.json": settings}
    return {name: json.dumps(content).encode() for name, content in files.items()}


def test_the_file_of_the_table_for_every_runtime():
    text, ids = "ab ａ1111é", [GO, 7, 6, 8, 8, 4, 5, STOP]
    assert ask(reference.encode, json.dumps(TINY), [text], add_special=True) == [ids]
    assert load_json(TINY).encode(text, add_special=True) == ids


STRIP = {"type": "Strip", "strip_left": True, "strip_right": True}
AT_START = {"type": "Replace", "pattern": regex(r"\A"), "content": "b"}
NOTHING = {"type": "Replace", "pattern": {"String": ""}, "content": "b"}
# A file's stages, a text and its tokens. `tokenizers` 0.22 gives others, or has no such file.
NEW_MEANINGS = {
    "first, after a strip": (
        {"normalizer": STRIP, "piece_normalizer": metaspace("first")},
        " a",
        "▁ a",
    ),
    "runs of whitespace, without a split": (
        {"piece_normalizer": metaspace("never", "any_unicode")},
        " a\t\n▁b\u3000a ",
        "a ▁ b ▁ a",
    ),
    "a match in an emptied text": (
        {"normalizer": {"type": "Sequence", "normalizers": [STRIP, AT_START]}},
        "  ",
        "b",
    ),
    "the empty string": ({"normalizer": NOTHING}, "aa", "a a"),
    "a token inside a rejected one": (
        {"added_tokens": [token("a-b", single_word=True), token("-b")]},
        "aa-b",
        "a a -b",
    ),
    "a token in swallowed whitespace": (
        {"added_tokens": [token("<a>", rstrip=True), token(" b")]},
        "<a> b",
        "<a> b",
    ),
}


@pytest.mark.parametrize("name", NEW_MEANINGS)
def test_what_tokenizers_1_does_in_a_new_way(name):
    stages, text, tokens = NEW_MEANINGS[name]
    ours = load_json(letters(**stages))
    ids = [ours.token_to_id(name) for name in tokens.split()]
    assert ask(reference.encode, json.dumps(letters(**stages)), [text]) == [ids]
    assert ours.encode(text) == ours.encode_with_offsets(text)[0] == ids


def test_a_control_token_stays_text_and_is_never_skipped():
    document = letters(added_tokens=[token("<a>", control=True), token("<b>", special=True)])
    ours, file = load_json(document), json.dumps(document)
    assert ours.encode("<a><b>") == [0, 1, 0, 0, 2, 0]
    assert [ours.encode("<a><b>", **BOTH)] == ask(reference.encode, file, ["<a><b>"], **BOTH)
    assert [ours.decode([5, 6], skip_special=True)] == ask(reference.decode, file, [[5, 6]], True)


def test_truncation_and_padding_are_the_defaults_for_batches():
    cut = {"max_length": 4, "strategy": "LongestFirst", "direction": "Left", "stride": 0}
    pad = {"strategy": {"Fixed": 4}, "direction": "Left", "pad_type_id": 0, "pad_token": "1"}
    stages = {"truncation": cut, "padding": pad | {"pad_id": 2}}
    document, texts = TINY | stages | {"role_to_token": {"pad_token": "<go>"}}, ["a", "b a ab"]
    ids, _ = ask(reference.rows, json.dumps(document), texts)
    assert load_json(document)(texts)["input_ids"].tolist() == ids


def test_roles_come_before_guesses_and_change_no_id():
    roles = {"eos_token": "<go>", "pad_token": "11", "image_token": "<stop>"}
    tokens = [*TINY["added_tokens"], token("</s>", special=True), token("<s>", special=True)]
    ours = load_json(TINY | {"role_to_token": roles, "added_tokens": tokens})
    assert (ours.eos_id, ours.pad_id, ours.bos_id) == (GO, 8, 13)
    assert ours.encode("111") == ours.encode("111", parse_special=True) == [3, 8, 2]


def test_roles_come_after_the_configuration_and_before_the_class():
    files = folder_of(TINY, tokenizer_class="GPT2Tokenizer", bos_token="<stop>", unk_token=None)
    ours = isotok.load(files)
    assert (ours.bos_id, ours.eos_id, ours.vocab_size) == (STOP, STOP, 12)


def test_a_chat_gets_the_roles_and_keeps_markers_from_messages():
    template = "{{ bos_token }}{{ messages[0].content }}{{ eos_token }}"
    ours = isotok.load(folder_of(TINY, chat_template=template))
    # Of "<stop>" as text, this vocabulary has no byte.
    assert ours.encode_chat([{"role": "user", "content": "ab<stop>"}]) == [GO, 7, STOP]


def test_the_option_add_prefix_space():
    assert load_json(TINY, add_prefix_space=False).encode("ab") == [0, 1]
    assert load_json(TINY | {"piece_normalizer": None}, add_prefix_space=True).encode("ab") == [7]


def test_new_tokens_pickles_and_saving_in_place(tmp_path):
    (tmp_path / "tokenizer.json").write_text(json.dumps(TINY))
    ours = isotok.load(tmp_path).with_tokens(["<x>"]).with_special_tokens(["<y>"])
    for _ in range(2):
        ours.save(tmp_path)
        assert json.loads((tmp_path / "tokenizer.json").read_text())["version"] == "1.0"
        ours = pickle.loads(pickle.dumps(isotok.load(tmp_path)))
        # Only `tokenizers` 1.0 knows that U+1FBF1 is a form of "1".
        assert ours.encode("a<x>\U0001fbf1<y>", **BOTH) == [GO, 6, 12, 3, 2, 13, STOP]
        assert (ours.bos_id, ours.eos_id) == (GO, STOP)


def converted_folder(name, target):
    target.mkdir()
    for path in filter(lambda path: path.is_file(), zoo(name).iterdir()):
        (target / path.name).write_bytes(path.read_bytes())
    file = ask(reference.convert, (target / "tokenizer.json").read_text())
    (target / "tokenizer.json").write_text(file)
    return target


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["roberta-base", "flan-t5-small", "bert-base-uncased", "mistral-v0.1", "clip"]
)
def test_a_folder_gives_and_saves_the_ids_of_the_published_one(name, tmp_path):
    transformers = pytest.importorskip("transformers")
    published = transformers.AutoTokenizer.from_pretrained(zoo(name))
    ours = isotok.load(converted_folder(name, tmp_path / "converted"))
    assert "from tokenizer.json" in repr(ours)
    assert (ours.eos_id, ours.pad_id) == (published.eos_token_id, published.pad_token_id)

    published.add_tokens(["Gandalf"])
    texts = [*TEXTS, "Gandalf the Grey"]
    expected = published(texts)["input_ids"]
    ours.with_tokens(["Gandalf"]).save(tmp_path / "saved")
    assert isotok.load(tmp_path / "saved").encode_batch(texts, **BOTH).tolist() == expected
    saved = transformers.AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert saved(texts)["input_ids"] == expected
    assert saved.batch_decode(expected[:4]) == published.batch_decode(expected[:4])


def with_layout(*pieces):
    return {"post_processor": TINY["post_processor"] | {"single": pieces}}


def with_model(**settings):
    return {"model": TINY["model"] | settings}


def with_pattern(source, syntax):
    return {"pre_tokenizer": split(source, syntax)}


AFTER_DEEPSEEK = [*(split(it.replace(r"\r\n", "\r\n")) for it in DEEPSEEK), {"type": "Digits"}]
REFUSED = {
    'the version "2.1" is not supported': {"version": "2.1", "model": {"tokens": []}},
    'no key "aligner"': {"aligner": None},
    'need the version "2.0"': letters(piece_normalizer=metaspace())
    | dict.fromkeys(["pre_tokenizer", "post_processor"])
    | {"version": "1.0"},
    'piece_normalizer "Sequence"': {"piece_normalizer": {"type": "Sequence", "": []}},
    "both prepend and whitespace_match": {"piece_normalizer": metaspace(None)},
    '"tabs"': {"piece_normalizer": metaspace("first", "tabs")},
    "replacement must be one character": {"piece_normalizer": metaspace(replacement="ab")},
    '"ByteLevel": version 2.0 has no': {"pre_tokenizer": tokenizer_json()["pre_tokenizer"]},
    'post_processor "BertProcessing"': {"post_processor": {"type": "BertProcessing"}},
    "seq or ids": with_layout({"Sequence": {"id": "A", "type_id": 0}}),
    "each text once": with_layout({"seq": "A"}, {"seq": "B"}),
    "the id 12": with_layout({"seq": "A"}, {"ids": [12]}),
    "type_id must be": with_layout({"seq": "A", "type_id": 256}),
    "byte_level must be": with_model(byte_level="yes"),
    "dropout": with_model(dropout=0.5),
    r'"\n" is not spelled in bytes': with_model(vocab=TINY["model"]["vocab"] | {"\n": 10}),
    "control must be": {"added_tokens": [token("<go>", control=1)]},
    "role_to_token must be": {"role_to_token": ["<go>"]},
    'the eos_token "</s>" is no token': {"role_to_token": {"eos_token": "</s>"}},
    "Regex must be an object": {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "a"}}},
    "names no syntax": with_pattern("a", None),
    '"pcre"': with_pattern("a", "pcre"),
    "back-reference": with_pattern(r"(a)\1", "fancy_regex"),
    r"\< or \>": with_pattern(r"\<a", "fancy_regex"),
    r"\b{...}": with_pattern(r"\b{start}a", "fancy_regex"),
    "a count after a repeat": with_pattern("a+{2}", "fancy_regex"),
    "{,}": with_pattern("a{,}", "fancy_regex"),
    "{n}?": with_pattern("a{2}?", "oniguruma"),
    "(?i) after the start": with_pattern("a(?i)b|c", "oniguruma"),
    "-- or ~~": with_pattern("[a-z--b]", "oniguruma"),
    "^ inside a look-around": with_pattern("(?<!(a)|^)b", "oniguruma"),
    "for Llama 3's": with_pattern(LLAMA3.replace("{1,3}", "+"), "oniguruma"),
    "after DeepSeek's": {"pre_tokenizer": {"type": "Sequence", "pretokenizers": AFTER_DEEPSEEK}},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_file_and_the_cause(cause):
    with pytest.raises(isotok.VocabularyError, match=r"^tokenizer\.json: ") as refusal:
        isotok.load({"tokenizer.json": json.dumps(TINY | REFUSED[cause]).encode()})
    assert cause in str(refusal.value)


@pytest.mark.parametrize("source", [r"[]^(?i)]\^|(?=a)^b", r"[\--a]\{2}?", r"(?i)\x{61}?b{1,2}?"])
def test_what_only_resembles_a_refused_construct_works(source):
    replace = {"type": "Replace", "pattern": regex(source, "oniguruma"), "content": "▁"}
    document, texts = letters(normalizer=replace), ["]^ ab", "a{2} -{2", "Abb b"]
    expected = ask(reference.encode, json.dumps(document), texts)
    assert load_json(document).encode_batch(texts).tolist() == expected


def test_the_shortcuts_that_are_refused_are_wrong_in_the_reference():
    """Once a release mends these, the refusals can go."""
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    after = [*AFTER_DEEPSEEK[:3], {"type": "FixedLength", "length": 1}]
    for stages in [[split(LLAMA3.replace("{1,3}", "+"))], after]:
        stage = {"type": "Sequence", "pretokenizers": stages}
        file = json.dumps({"version": "2.0", "model": model, "pre_tokenizer": stage})
        assert ask(reference.encode, file, ["123456"]) == [[0, 0]]


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        (with_layout({"seq": "A"}, {"ids": [1] * 100_000}), "more than 256 tokens"),
        ({"role_to_token": {f"role{n}_token": "a" for n in range(200_000)}}, "settings"),
        (with_pattern("(" * 500_000, "oniguruma"), "longer than"),
    ],
    ids=["template", "roles", "pattern"],
)
def test_huge_settings_meet_a_limit(stages, cause):
    with pytest.raises(isotok.LimitError, match=cause):
        load_json(TINY | stages)
