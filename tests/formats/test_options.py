"""Each option of `load` works on each published model, or is refused."""

import json

import pytest

import isotok
from helpers.folders import configured
from helpers.marks import FULL, marked
from helpers.tiny import added, tokenizer_json
from helpers.zoo import zoo, zoo_names
from isotok._runtime.protocol import LOAD_OPTIONS

QUICK = ["smollm2", "llama2", "bert-base-cased", "flan-t5-small"]
SAMPLED = ["qwen2.5", "roberta-base", "all-mpnet-base-v2", "albert-base-v2", "whisper-tiny"]
MODELS = [*QUICK, *marked("slow", sorted(set(zoo_names()) - set(QUICK)) if FULL else SAMPLED)]
TEXT = "Hello  Café, 日本語 isn't 12345 camelCase &amp; a_b.c"
# Two values that must give different results. Where one is refused, the other may be the default.
VALUES = {
    "pattern": ["gpt2", r"\S"],
    "clean": ["openai", "canonicalize"],
    "num_merges": [10, 1000],
    "special_tokens": [{"Hello": 400_000}, {"<|other|>": 400_001}],
    "family": ["t5", "albert"],
    "side": ["source", "target"],
    "src_lang": ["en_XX", "de_DE"],
    "tgt_lang": ["en_XX", "de_DE"],
    "extra_ids": [100, 120],
    "language": ["en", "de"],
    "task": ["transcribe", "translate"],
}


def load(model, **options):
    try:
        return isotok.load(zoo(model), **options)
    except (isotok.InputError, isotok.VocabularyError):
        return None


def behaviour(tok):
    text = f"{TEXT}{next(iter(tok.special_tokens), '')}b "
    return tok.encode(text, add_special=True, parse_special=True), tok.vocab_size


@pytest.mark.parametrize("model", MODELS)
def test_each_option_works_or_is_refused(model):
    default = behaviour(isotok.load(zoo(model)))
    # `prefer` states a wish for folders with two files, and has a test of its own.
    for name in set(LOAD_OPTIONS) - {"prefer", "remove_space"}:
        loaded = [load(model, **{name: value}) for value in VALUES.get(name, [False, True])]
        results = [behaviour(tok) for tok in loaded if tok]
        if (model, name) == ("mistral-nemo", "fix_mistral_regex"):
            # Its pattern is the right one already.
            assert results == [default] * 2
        elif len(results) == 2:
            assert results[0] != results[1], name
        elif results and name not in ("family", "special_tokens"):
            assert results[0] == default, name


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("option", "role", "at"), [("bos", "bos_id", 0), ("eos", "eos_id", -1)])
def test_markers_are_added_as_asked(model, option, role, at):
    for on in (False, True):
        if tok := load(model, **{f"add_{option}_token": on}):
            assert (tok.encode("a", add_special=True)[at] == getattr(tok, role)) == on


@pytest.mark.parametrize("model", ["smollm2", "qwen2.5"])
def test_options_that_the_class_ignores(model, tmp_path):
    plain = isotok.load(zoo(model))
    ours = isotok.load(zoo(model), add_prefix_space=True, add_eos_token=True)
    expected = [*plain.encode(" Hello you"), plain.eos_id]
    assert ours.encode("Hello you", add_special=True) == expected
    ours.save(tmp_path)
    assert isotok.load(tmp_path).encode("Hello you", add_special=True) == expected
    transformers = pytest.importorskip("transformers")
    assert transformers.AutoTokenizer.from_pretrained(tmp_path).encode("Hello you") == expected


def test_a_marker_needs_its_token():
    with pytest.raises(isotok.InputError, match="add_bos_token needs a bos_token"):
        isotok.load(zoo("qwen2.5"), add_bos_token=True)


def test_an_option_keeps_the_template_that_transformers_5_saved(tmp_path):
    folder = configured("llama2", tmp_path, backend="tokenizers", add_eos_token=True)
    assert isotok.load(folder, legacy=False).encode("", add_special=True) == [1]
    assert isotok.load(folder, add_eos_token=True).encode("", add_special=True) == [1, 2]


@pytest.mark.parametrize("languages", [{}, {"src_lang": "deu", "tgt_lang": "eng"}])
def test_seamless_m4t(languages, tmp_path):
    transformers = pytest.importorskip("transformers")
    tokens = ["<s>", "</s>", "<unk>", "<pad>", "__eng__", "__fra__", "__deu__"]
    document = tokenizer_json(added_tokens=[added(token, special=True) for token in tokens])
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "SeamlessM4TTokenizer"}')
    reference = transformers.AutoTokenizer.from_pretrained(tmp_path, **languages)
    expected = reference("a", text_target="a", padding=False, pad_to_multiple_of=None)
    for side, key in [("source", "input_ids"), ("target", "labels")]:
        ours = isotok.load(tmp_path, side=side, **languages)
        assert ours.encode("a", add_special=True) == expected[key]
