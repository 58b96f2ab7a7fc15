"""Folders that people have edited, retrained or saved anew, and files that are given by path."""

import copy
import json
import pickle
import shutil
import warnings

import pytest

import isotok
from helpers import reference_5
from helpers.comparing import assert_same
from helpers.conformance import reported_case
from helpers.folders import configured, edit_json, listed
from helpers.marks import marked
from helpers.outside import shared
from helpers.runtimes import in_node
from helpers.texts import random_texts
from helpers.zoo import zoo

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")
from tokenizers import normalizers, pre_tokenizers, processors  # noqa: E402

TEXTS = random_texts([*"  aB1.,\nÉ日", "Hello", " World", "Tovik", "``", " the", "ﬁ"], 80)


def assert_like_auto_tokenizer(folder, **options):
    ours, reference = isotok.load(folder, **options), auto(folder)
    assert_same(lambda text: ours.encode(text, add_special=True), reference.encode, TEXTS)
    return ours


def auto(folder, **options):
    return transformers.AutoTokenizer.from_pretrained(folder, **options)


def reads_model_file(folder):
    return "SentencePiece" in repr(isotok.load(folder))


def stored(tok, options):
    """What a pickle with these options of `load` gives."""
    twin = copy.copy(tok)
    twin.__setstate__({**tok.__getstate__(), "options": options})
    return twin


def change_scores(backend):
    document = json.loads(backend.to_str())
    for entry in document["model"]["vocab"]:
        entry[1] -= 50 * (entry[0] == "▁the")
    backend.model = tokenizers.Tokenizer.from_str(json.dumps(document)).model


EDITS = {
    "normalizer": lambda it: setattr(it, "normalizer", normalizers.Replace("a", "b")),
    "no normalizer": lambda it: setattr(it, "normalizer", normalizers.Sequence([])),
    "splitting": lambda it: setattr(
        it, "pre_tokenizer", pre_tokenizers.Sequence([pre_tokenizers.Digits(), it.pre_tokenizer])
    ),
    "template": lambda it: setattr(
        it, "post_processor", processors.BertProcessing(("<unk>", 2), ("<pad>", 0))
    ),
    "scores": change_scores,
}


@pytest.mark.parametrize("model", ["flan-t5-small", "albert-base-v2"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_json_wins_over_the_model_file(model, edit, tmp_path):
    reference = auto(zoo(model))
    EDITS[edit](reference.backend_tokenizer)
    reference.save_pretrained(tmp_path)
    assert (tmp_path / "spiece.model").exists()
    ours = assert_like_auto_tokenizer(tmp_path)
    assert pickle.loads(pickle.dumps(ours)).encode("a the") == ours.encode("a the")


@pytest.mark.parametrize("model", ["flan-t5-small", "albert-base-v2"])
def test_a_retrained_json_wins_over_the_model_file(model, tmp_path):
    auto(zoo(model)).train_new_from_iterator(TEXTS, 150).save_pretrained(tmp_path)
    shutil.copy(zoo(model) / "spiece.model", tmp_path)
    assert_like_auto_tokenizer(tmp_path)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("flan-t5-small", {}),
        ("flan-t5-small", {"legacy": False, "add_prefix_space": True}),
        ("albert-base-v2", {}),
        ("albert-base-v2", {"keep_accents": True, "do_lower_case": False}),
        pytest.param("xlm-roberta-base", {}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_a_converted_json_leaves_it_to_the_model_file(model, options, tmp_path):
    assert reads_model_file(zoo(model))
    reference = auto(zoo(model), from_slow=True, **options)
    reference.add_tokens(["Tovik"])
    reference.save_pretrained(tmp_path)
    assert reads_model_file(tmp_path)


@pytest.mark.parametrize(
    ("kind", "file", "options"),
    [
        ("BigBird", "test_sentencepiece.model", {}),
        ("Reformer", "test_sentencepiece.model", {}),
        ("Reformer", "test_sentencepiece_bpe.model", {}),
        ("Camembert", "test_sentencepiece.model", {}),
        ("DebertaV2", "test_sentencepiece.model", {"split_by_punct": True, "do_lower_case": True}),
        ("MBart50", "test_sentencepiece.model", {}),
        ("Pegasus", "test_sentencepiece_no_bos.model", {}),
        ("XLMRoberta", "test_sentencepiece.model", {}),
        ("XLNet", "test_sentencepiece.model", {}),
    ],
    ids=str,
)
def test_each_familys_converter_is_known(kind, file, options, tmp_path):
    model = shared(f"vocabularies/sentencepiece/{file}")
    getattr(transformers, f"{kind}TokenizerFast")(str(model), **options).save_pretrained(tmp_path)
    assert reads_model_file(tmp_path)


def test_a_folder_of_transformers_5_is_read_through_its_json(tmp_path):
    folder = configured("flan-t5-small", tmp_path)
    reference_5.ask(reference_5.save, zoo("flan-t5-small"), folder)
    assert (folder / "spiece.model").exists()
    expected = reference_5.ask(reference_5.encode, folder, TEXTS)
    assert isotok.load(folder).encode_batch(TEXTS, add_special=True).tolist() == expected


def test_internlms_placeholders(tmp_path):
    case, ours = reported_case("placeholder-1"), isotok.load(zoo("internlm2"))
    assert ours.encode(case["input"]["text"], parse_special=True) == case["want"]
    assert ours.decode(case["want"]).startswith("<|im_start|>user")
    assert (ours.vocab_size, ours.token_to_id("[UNUSED_TOKEN_146]")) == (92544, None)
    ours.save(tmp_path)
    assert auto(tmp_path).convert_tokens_to_ids("<|im_start|>") == 92543


@pytest.mark.parametrize(
    ("model", "without", "id_"),
    [
        ("bert-base-cased", [], 5),
        ("bert-base-cased", ["tokenizer.json"], 5),
        ("smollm2", ["tokenizer.json"], 3),
        ("qwen2.5", [], 151650),
    ],
)
def test_a_renamed_placeholder_keeps_its_id(model, without, id_, tmp_path):
    before = isotok.load(zoo(model))
    folder = configured(model, tmp_path, without)
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    tokens = {**config.get("added_tokens_decoder", {}), **listed({id_: "<tool>"})}
    configured(model, folder, without, added_tokens_decoder=tokens, additional_special_tokens=[])
    ours = isotok.load(folder)
    assert ours.encode("<tool>", parse_special=True) == [id_]
    assert (ours.decode([id_]), ours.vocab_size) == ("<tool>", before.vocab_size)
    assert id_ not in ours.encode("<tool>") + ours.encode(
        before.id_to_token(id_), parse_special=True
    )


@pytest.mark.parametrize("old", ["[control_748]", "[REFERENCE_DOC_0]"])
def test_a_renamed_piece_keeps_its_id(old, tmp_path):
    """One is a control piece, and the other one that SentencePiece finds in any text."""
    id_ = isotok.load(zoo("mistral-v3-spm")).token_to_id(old)
    settings = {"tokenizer_class": "LlamaTokenizer", "added_tokens_decoder": listed({id_: "<x>"})}
    folder = configured("mistral-v3-spm", tmp_path, **settings)
    ours, reference = isotok.load(folder), auto(folder, use_fast=False)
    ids = reference.encode("a<x>b")
    assert id_ in ids
    assert ours.encode("a<x>b", add_special=True, parse_special=True) == ids
    assert ours.decode([id_]) == "<x>"
    assert id_ not in ours.encode(f"a<x>b{old}")


@pytest.mark.parametrize(
    "model", ["bert-base-cased", "bert-base-uncased", "all-mpnet-base-v2", "mbert-cased"]
)
def test_a_vocab_txt_gives_its_models_ids(model):
    ours, reference = isotok.load(zoo(model) / "vocab.txt"), auto(zoo(model))
    assert_same(lambda text: ours.encode(text, add_special=True), reference.encode, TEXTS)


def test_a_vocab_txt_with_accents_keeps_them():
    words = "[UNK]\n[CLS]\n[SEP]\nuber\nüber\n".encode()
    assert isotok.load(words).encode("Über") == [4]
    assert isotok.load(words, strip_accents=True).encode("Über") == [3]


def test_a_stored_tokenizer_keeps_the_ids_that_it_had():
    cased = isotok.load(zoo("bert-base-cased") / "vocab.txt")
    assert pickle.loads(pickle.dumps(cased)).tokenize("The") == ["The"]
    assert stored(cased, {}).tokenize("The") == ["the"]
    smol = isotok.load(zoo("smollm2"), add_bos_token=True)
    assert pickle.loads(pickle.dumps(smol)).encode("", add_special=True) == [smol.bos_id]
    assert stored(smol, {"add_bos_token": True}).encode("", add_special=True) == []


def test_merges_take_the_vocabulary_beside_them():
    path, text = zoo("roberta-base") / "merges.txt", "Hello world"
    expected = auto(zoo("roberta-base")).encode(text)
    assert isotok.load(path).encode(text, add_special=True) == expected
    script = f"return [...(await load({str(path)!r})).encode({text!r}, {{addSpecial: true}})]"
    assert in_node(script) == expected


def test_a_vocabulary_that_follows_the_merges_is_not_kept(tmp_path):
    (tmp_path / "merges.txt").write_text("a b\nab c\n")
    alone = isotok.load(tmp_path / "merges.txt", num_merges=1)
    whole = isotok.load(tmp_path / "merges.txt").get_vocab()
    (tmp_path / "vocab.json").write_text(json.dumps(whole))
    beside = isotok.load(tmp_path / "merges.txt", num_merges=1)
    assert beside.__getstate__() == alone.__getstate__()


@pytest.fixture(scope="module")
def mistral_small(tmp_path_factory):
    """Mistral Nemo's vocabulary with Llama 3's pattern, as Mistral Small 3.1 was published."""
    folder = configured("mistral-nemo", tmp_path_factory.mktemp("mistral"))
    wrong = json.loads((zoo("llama3") / "tokenizer.json").read_bytes())["pre_tokenizer"]
    edit_json(folder / "tokenizer.json", pre_tokenizer=wrong)
    edit_json(folder / "config.json", model_type="mistral3", transformers_version="4.50.0")
    return folder


@pytest.mark.slow
def test_fix_mistral_regex(mistral_small, tmp_path):
    text = "'The' isn't 12345 camelCase"
    right = isotok.load(zoo("mistral-nemo")).encode(text)
    with pytest.warns(UserWarning, match="fix_mistral_regex") as caught:
        wrong = isotok.load(mistral_small)
    assert caught[0].filename == __file__
    assert wrong.encode(text) != right
    assert right == auto(mistral_small, fix_mistral_regex=True).encode(text, None, False)
    with warnings.catch_warnings(action="error"):
        assert pickle.loads(pickle.dumps(wrong)).encode(text) == wrong.encode(text)
        assert isotok.load(mistral_small, fix_mistral_regex=True).encode(text) == right
        folder = shutil.copytree(mistral_small, tmp_path / "asked")
        edit_json(folder / "tokenizer_config.json", fix_mistral_regex=True)
        assert isotok.load(folder).encode(text) == right
        assert isotok.load(folder, fix_mistral_regex=False).encode(text) == wrong.encode(text)
        isotok.load(folder).save(tmp_path / "saved")
        assert isotok.load(tmp_path / "saved/tokenizer.json").encode(text) == right
        edit_json(
            shutil.copytree(mistral_small, tmp_path / "5") / "config.json",
            transformers_version="5.0.0",
        )
        isotok.load(tmp_path / "5")


def test_only_mistral_takes_its_pattern(tmp_path):
    folder = configured("qwen2.5", tmp_path, fix_mistral_regex=True)
    edit_json(folder / "config.json", model_type="qwen2", transformers_version="4.50.0")
    assert isotok.load(folder).encode("isn't") == auto(zoo("qwen2.5")).encode("isn't")
    with pytest.raises(isotok.InputError, match="fix_mistral_regex does not apply"):
        isotok.load(folder, fix_mistral_regex=True)


@pytest.mark.parametrize("named", marked("slow", ["by class", "by type"]))
def test_siglip_2_lower_cases(named, tmp_path):
    folder = configured("gemma2", tmp_path / "v5", tokenizer_class="Siglip2Tokenizer")
    expected = reference_5.ask(reference_5.encode, folder, TEXTS, add_special_tokens=False)
    if named == "by type":
        folder = configured("gemma2", tmp_path / "published")
        edit_json(folder / "config.json", model_type="siglip2")
    assert isotok.load(folder).encode_batch(TEXTS).tolist() == expected
    assert isotok.load(folder, do_lower_case=False).tokenize("Hello") == ["Hello"]
