"""What each class does on top of its files, against AutoTokenizer."""

import json

import numpy as np
import pytest

import isotok
from helpers.comparing import assert_same
from helpers.conformance import reported_cases
from helpers.folders import configured
from helpers.marks import FULL
from helpers.outside import shared
from helpers.texts import random_texts
from helpers.tiny import added, byte_level, sequence, tokenizer_json
from helpers.zoo import zoo

transformers = pytest.importorskip("transformers")

PARTS = [*"  aB1.\nÉ日", "Hello", " world", " , it 's", "e\u0301", "▁", "🦊"]
# The others are like one of these, or large.
SAMPLED = ["all-mpnet-base-v2", "bert-base-cased", "bert-base-ner", "llama2", "phi-3-mini"]
FOLDERS = [
    *SAMPLED,
    *["albert-base-v2", "flan-t5-small", "paraphrase-multilingual-minilm", "deepseek-v3"],
]
if FULL:
    FOLDERS += ["all-minilm-l6-v2", "bert-base-uncased", "mbert-cased", "xlm-roberta-base"]
    FOLDERS += ["command-r-plus", "gemma2", "gemma3", "gpt-4o", "gpt-oss", "llama3", "llama3.1"]
    FOLDERS += ["mistral-nemo", "phi-2", "qwen2.5", "qwen3", "roberta-base", "smollm2"]
    FOLDERS += ["whisper-tiny"]


def check(folder, decodes=True, **options):
    ours = isotok.load(folder, prefer="tokenizer.json", **options)
    reference = transformers.AutoTokenizer.from_pretrained(folder, **options)
    assert ours.get_vocab() == reference.get_vocab()
    tokens = [token.content for token in reference.added_tokens_decoder.values()]
    texts = random_texts([*tokens[:6], *tokens[-4:], *PARTS], 60)

    def results(text):
        ids, offsets = ours.encode_with_offsets(text, add_special=True, parse_special=True)
        assert ours.encode(text, add_special=True, parse_special=True) == ids
        decoded = [ours.decode(ids, skip_special=skip) for skip in (False, True)]
        return ids, offsets, ours.tokenize(text, parse_special=True), decodes and decoded

    def expected(text):
        ids, offsets = (reference(text, return_offsets_mapping=True)[key] for key in KEYS)
        decoded = [reference.decode(ids, skip_special_tokens=skip) for skip in (False, True)]
        return ids, offsets, reference.tokenize(text), decodes and decoded

    assert_same(results, expected, texts)
    if reference.pad_token is None:
        reference.pad_token = tokens[0]
    for cut in [{}, {"truncation": True, "max_length": 12}]:
        rows = ours(
            texts[:9], texts[9:18], parse_special=True, pad_id=reference.pad_token_id, **cut
        )
        wanted = reference(texts[:9], texts[9:18], padding=True, **cut)
        # We leave token types out where all are 0.
        assert all(
            name in rows or not np.any(wanted[name])
            for name in wanted
            if "type" not in name or type(reference) is not transformers.PreTrainedTokenizerFast
        )
        assert {name: rows[name].tolist() for name in rows} == {name: wanted[name] for name in rows}
    return ours


KEYS = ["input_ids", "offset_mapping"]


def tiny_folder(folder, kind, document=None, **settings):
    tokens = ["<s>", "</s>", "<unk>", "<pad>", "<mask>", "en_XX", "ro_RO", "eng_Latn"]
    document = document or tokenizer_json([("Ġ", "a")])
    document["added_tokens"] = [added(token, special=True) for token in tokens]
    (folder / "tokenizer.json").write_text(json.dumps(document))
    config = {"tokenizer_class": kind, **settings}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


@pytest.mark.parametrize("model", FOLDERS)
def test_published_folders(model):
    # Byte-level models never lose the space before a comma here.
    check(zoo(model), decodes=model not in ("llama3", "llama3.1", "phi-2", "whisper-tiny"))


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("bert-base-cased", {"do_lower_case": True}),
        ("bert-base-cased", {"strip_accents": True, "tokenize_chinese_chars": False}),
        ("bert-base-cased", {"tokenizer_class": "DistilBertTokenizer"}),
        ("bert-base-cased", {"clean_up_tokenization_spaces": True, "padding_side": "left"}),
        ("all-mpnet-base-v2", {"do_lower_case": False, "tokenize_chinese_chars": False}),
        ("llama2", {"add_bos_token": False, "add_eos_token": True, "padding_side": "right"}),
        *(
            (
                "llama2-meta",
                {"tokenizer_class": "LlamaTokenizer", "legacy": legacy, "add_prefix_space": space},
            )
            for legacy, space in [(True, False), (False, True), (False, False), (False, None)]
        ),
    ],
    ids=str,
)
def test_settings(model, settings, tmp_path):
    check(configured(model, tmp_path, **settings))


@pytest.mark.parametrize("model", ["bert-base-cased", "all-mpnet-base-v2"])
@pytest.mark.parametrize(
    "options",
    [{}, {"do_lower_case": True, "strip_accents": False, "tokenize_chinese_chars": False}],
)
def test_vocab_txt_in_a_folder(model, options, tmp_path):
    check(configured(model, tmp_path, without=["tokenizer.json"]), **options)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("GemmaTokenizer", {"add_eos_token": True}),
        (
            "CodeLlamaTokenizer",
            dict.fromkeys(
                ["prefix_token", "middle_token", "suffix_token", "eot_token", "fill_token"]
            ),
        ),
        ("CohereTokenizer", {}),
        ("CohereTokenizer", {"add_prefix_space": True, "add_bos_token": False}),
        ("BloomTokenizer", {"add_prefix_space": True}),
        ("GPTNeoXTokenizer", {}),
        ("GPTNeoXTokenizer", {"add_bos_token": True, "add_prefix_space": True}),
        ("MBartTokenizer", {"src_lang": "ro_RO"}),
        ("NllbTokenizer", {"additional_special_tokens": ["eng_Latn"]}),
        ("NllbTokenizer", {"additional_special_tokens": ["eng_Latn"], "legacy_behaviour": True}),
        ("PreTrainedTokenizerFast", {"add_prefix_space": True, "add_bos_token": True}),
    ],
    ids=str,
)
@pytest.mark.parametrize("in_sequence", [False, True])
def test_classes(kind, settings, in_sequence, tmp_path):
    stage = sequence(byte_level()) if in_sequence else byte_level()
    if kind == "MBartTokenizer":
        codes = transformers.models.mbart.tokenization_mbart.FAIRSEQ_LANGUAGE_CODES
        settings = {**settings, "additional_special_tokens": codes}
    check(
        tiny_folder(tmp_path, kind, tokenizer_json([("Ġ", "a")], pre_tokenizer=stage), **settings)
    )


@pytest.mark.parametrize("setting", [{}, {"add_prefix_space": False}, {"add_prefix_space": None}])
def test_a_sequence_keeps_its_prefix_space(setting, tmp_path):
    document = tokenizer_json(pre_tokenizer=sequence(byte_level(add_prefix_space=True)))
    ours = check(tiny_folder(tmp_path, "PreTrainedTokenizerFast", document, **setting))
    assert ours.tokenize("b") == ["Ġ", "b"]


def test_a_model_type_stands_for_its_class(tmp_path):
    names = transformers.models.auto.tokenization_auto.TOKENIZER_MAPPING_NAMES
    tiny_folder(tmp_path, None)
    files = {"tokenizer.json": (tmp_path / "tokenizer.json").read_bytes()}

    def behaviour(name, setting):
        tok = isotok.load({**files, name: json.dumps(setting).encode()})
        return tok(["a", "a b"], ["c", "d"], pad_id=0)["input_ids"].tolist(), tok.get_vocab()

    kinds = ["Bert", "Llama", "Gemma", "Cohere", "GPTNeoX", "GPT2", "Qwen2", "Roberta", "Bloom"]
    for model_type, (_, fast) in names.items():
        if fast and fast.removesuffix("TokenizerFast") in kinds:
            by_class = behaviour("tokenizer_config.json", {"tokenizer_class": fast})
            assert behaviour("config.json", {"model_type": model_type}) == by_class, model_type


@pytest.mark.parametrize(
    "kind", ["Blenderbot", "Deberta", "FNet", "Herbert", "OpenAIGPT", "RemBert", "XGLM"]
)
def test_a_class_names_its_own_tokens(kind, tmp_path):
    folder = tiny_folder(tmp_path, f"{kind}Tokenizer")
    ours, reference = isotok.load(folder), transformers.AutoTokenizer.from_pretrained(folder)
    for role in ["bos", "eos", "unk", "mask"]:
        assert getattr(ours, f"{role}_id") == getattr(reference, f"{role}_token_id")
    text = "a <mask> [MASK] [CLS] b"
    assert ours.encode(text, add_special=True, parse_special=True) == reference.encode(text)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"eos_token": "<|endoftext|>"},
        {"bos_token": "<|endoftext|>"},
        {"eos_token": "</s>"},
        {"eos_token": "</s>", "unk_token": None, "pad_token": "<|endoftext|>"},
    ],
    ids=str,
)
@pytest.mark.parametrize("is_listed", [False, True])
def test_qwens_own_token_has_its_own_flags(settings, is_listed, tmp_path):
    token = added("<|endoftext|>", special=True, lstrip=True)
    document = tokenizer_json(added_tokens=[token])
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    flags = {key: value for key, value in token.items() if key != "id"}
    listed = {"added_tokens_decoder": {"256": flags}} if is_listed else {}
    config = {"tokenizer_class": "Qwen2Tokenizer", **settings, **listed}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    check(tmp_path)


@pytest.mark.parametrize("kind", ["FunnelTokenizer", "SplinterTokenizer"])
def test_a_class_with_another_template_than_berts_needs_its_json(kind, tmp_path):
    configured("bert-base-cased", tmp_path, without=["tokenizer.json"], tokenizer_class=kind)
    with pytest.raises(isotok.VocabularyError, match=f"{kind}.* without a tokenizer"):
        isotok.load(tmp_path)


@pytest.mark.parametrize("kind", ["RoFormerTokenizer", "BertJapaneseTokenizer"])
def test_a_class_that_needs_other_code_is_refused(kind, tmp_path):
    with pytest.raises(isotok.VocabularyError, match=f"{kind}.* Python package"):
        isotok.load(tiny_folder(tmp_path, kind))


def test_pythons_numbers_in_a_configuration(tmp_path):
    tokens = [": NaN", 'a\\": Infinity', "-Infinity"]
    numbers = {"range": [float("-inf"), float("inf")], "model_max_length": float("inf")}
    settings = {"additional_special_tokens": tokens, "scale": float("nan"), **numbers}
    ours = check(tiny_folder(tmp_path, "PreTrainedTokenizerFast", **settings))
    assert all(ours.token_to_id(token) for token in tokens)


def test_both_files_additional_tokens(tmp_path):
    tiny_folder(tmp_path, "PreTrainedTokenizerFast", additional_special_tokens=["<a>", "<b>"])
    more = {"additional_special_tokens": ["<b>", "<c>"], "pad_token": "<d>"}
    (tmp_path / "special_tokens_map.json").write_text(json.dumps(more))
    check(tmp_path)


def test_listed_tokens_get_the_next_ids(tmp_path):
    listed = {"900": added("<late>"), "700": added("<early>", special=True)}
    for token in listed.values():
        del token["id"]
    check(tiny_folder(tmp_path, "PreTrainedTokenizerFast", added_tokens_decoder=listed))


def test_robertas_own_markers(tmp_path):
    settings = {"cls_token": "<pad>", "sep_token": "<unk>"}
    check(configured("roberta-base", tmp_path, without=["tokenizer.json"], **settings))


def test_max_len(tmp_path):
    ours = isotok.load(tiny_folder(tmp_path, "PreTrainedTokenizerFast", max_len=4))
    assert transformers.AutoTokenizer.from_pretrained(tmp_path).model_max_length == 4
    assert ours(["bcdefgh"], truncation=True, pad_id=0)["input_ids"].shape == (1, 4)


def test_a_folder_of_transformers_5(tmp_path):
    """It names tokens under any key, and its tokenizer.json has the template."""
    settings = {"backend": "tokenizers", "image_token": "<img>", "extra_special_tokens": ["<x>"]}
    ours = isotok.load(tiny_folder(tmp_path, "LlamaTokenizer", **settings))
    assert ours.tokenize("<img><x>", add_special=True, parse_special=True) == ["<img>", "<x>"]
    assert len(ours.tokenize("<img>")) == 5


@pytest.mark.parametrize("language", [None, "de", "Haitian Creole", "castilian"])
@pytest.mark.parametrize("more", [{}, {"task": "translate"}, {"predict_timestamps": True}])
def test_whispers_prefix(language, more, slow_whisper):
    slow_whisper.language, slow_whisper.task = language, more.get("task")
    slow_whisper.predict_timestamps = more.get("predict_timestamps", False)
    ours = isotok.load(zoo("whisper-tiny"), language=language, **more)
    assert ours.encode("Tag", add_special=True) == slow_whisper.encode("Tag")


@pytest.fixture(scope="module")
def slow_whisper():
    return transformers.WhisperTokenizer.from_pretrained(zoo("whisper-tiny"))


@pytest.mark.parametrize(
    ("model", "options", "says"),
    [
        ("whisper-tiny", {"language": "Klingon"}, 'no language "klingon"'),
        ("whisper-tiny", {"task": "sing"}, "task must be one of"),
        ("llama2", {"do_lower_case": True}, "do_lower_case does not apply"),
        ("bert-base-cased", {"language": "de"}, "language does not apply"),
        ("bert-base-cased", {"prefer": "vocab.txt"}, "prefer must be one of"),
    ],
)
def test_wrong_options(model, options, says):
    with pytest.raises(isotok.IsotokError, match=says):
        isotok.load(zoo(model), **options)


@pytest.mark.parametrize("model", ["roberta-base", "llama2", "flan-t5-small"])
def test_add_prefix_space_on_a_file_alone(model):
    on, off = (
        isotok.load(zoo(model) / "tokenizer.json", add_prefix_space=it) for it in (True, False)
    )
    assert on.encode("Hello you") == off.encode(" Hello you") != off.encode("Hello you")


def test_which_file_a_folder_is_read_through():
    """Only SentencePiece drops a space at the end."""
    folder, text = zoo("flan-t5-small"), "a "
    slow = transformers.T5Tokenizer.from_pretrained(folder).encode(text)
    fast = transformers.T5TokenizerFast.from_pretrained(folder).encode(text)
    assert isotok.load(folder).encode(text, add_special=True) == slow
    assert isotok.load(folder, prefer="tokenizer.json").encode(text, add_special=True) == fast
    assert slow != fast


def test_mistrals_two_files_disagree():
    folder = zoo("mistral-v0.1")
    ours = isotok.load(folder), isotok.load(folder / "tokenizer.model", family="llama")
    fast = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    slow = transformers.LlamaTokenizer(str(folder / "tokenizer.model"))
    for text in [" a", "a</s>b"]:
        expected = [fast.tokenize(text), slow.tokenize(text)]
        assert [tok.tokenize(text, parse_special=True) for tok in ours] == expected
        assert expected[0] != expected[1]


def test_reported_cases(tmp_path):
    for case in reported_cases("wordpiece-", "vocab-txt-", "llama-prefix-", "whisper-prefix-"):
        given, folder = case["input"], tmp_path / case["name"]
        if "vocab.txt" in given:
            source = {"vocab.txt": given["vocab.txt"].encode()}
        elif case["name"].startswith("llama"):
            config = json.dumps(given["config"]).encode()
            source = {"tokenizer.model": shared(case["model"]), "tokenizer_config.json": config}
        else:
            source = configured(case["model"].split("/")[1], folder, **given.get("config", {}))
        ours = isotok.load(source, **given.get("options", {}))
        assert ours.encode(given["text"], add_special=True, parse_special=True) == case["want"]


def test_saved_truncation_and_padding(tmp_path):
    for case in reported_cases("leftover-"):
        given, folder = case["input"], configured("roberta-base", tmp_path / case["name"])
        document = json.loads((path := folder / "tokenizer.json").read_bytes())
        path.write_text(
            json.dumps({**document, **{key: given[key] for key in ("truncation", "padding")}})
        )
        assert isotok.load(folder)([given["text"]])["input_ids"].tolist() == case["want"]
        alone = pytest.importorskip("tokenizers").Tokenizer.from_file(str(path))
        assert (
            isotok.load(path)([given["text"]])["input_ids"][0].tolist()
            == alone.encode(given["text"]).ids
        )


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \t\n"])
def test_vocab_txt_as_people_save_it(line_end):
    text = "\ufeff" + line_end.join(["[UNK]", "[CLS]", "[SEP]", "", "fox", "##es"])
    assert isotok.load(text.encode()).encode("Foxes?", add_special=True) == [1, 4, 5, 0, 2]
