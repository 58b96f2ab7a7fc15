"""Each argument of the drop-in's `from_pretrained` works, holds already, or is refused."""

import json
import pickle
import shutil
import warnings

import pytest

import isotok
from helpers import reference_5
from helpers.auto_tokenizers import IS_4, AutoTokenizer, load_both, same, tiny_folder, transformers
from helpers.conformance import reported_case
from helpers.families import trained
from helpers.folders import configured, edit_json
from helpers.gguf_files import bpe_keys, published, with_weights, write_gguf
from helpers.tiny import byte_level, sequence, split
from helpers.zoo import zoo

pytestmark = pytest.mark.slow


def survives(tok, folder, text="Hello"):
    """The ids of a text, which a pickle and a saved folder must give too."""
    ids = tok.encode(text)
    tok.save_pretrained(folder)
    assert pickle.loads(pickle.dumps(tok)).encode(text) == ids
    assert same(load_both(folder), lambda saved: saved.encode(text)) == ids
    return ids


def test_llama_3_without_its_start_marker():
    tok = AutoTokenizer.from_pretrained(zoo("llama3.1"), add_bos_token=False)
    assert (tok.encode("Hello"), tok.add_bos_token) == ([9906], False)
    tok.add_bos_token = True
    assert tok.encode("Hello") == [128000, 9906]


def test_smollm2_with_an_end_marker(tmp_path):
    tok = AutoTokenizer.from_pretrained(zoo("smollm2"), add_eos_token=True)
    assert survives(tok, tmp_path) == [tok.convert_tokens_to_ids("Hello"), tok.eos_token_id]


def test_a_marker_is_the_token_that_has_the_role_now(tmp_path):
    folder = tiny_folder(tmp_path, "PreTrainedTokenizerFast", ["<a>", "<b>"], eos_token="<a>")
    tok = AutoTokenizer.from_pretrained(folder, add_eos_token=True)
    tok.eos_token = "<b>"
    assert tok.encode("") == [256]
    tok.add_eos_token = True
    assert survives(tok, tmp_path / "saved", "") == [257]
    tok.add_tokens("word")
    tok.add_special_tokens({"eos_token": "<c>"})
    with pytest.raises(isotok.InputError, match="save_pretrained"):
        tok.update_post_processor()
    assert tok.convert_tokens_to_ids(["word", "<c>"]) == [258, 259]
    tok.add_eos_token = False
    tok.save_pretrained(tmp_path / "cured")
    assert AutoTokenizer.from_pretrained(tmp_path / "cured", add_eos_token=True).encode("") == [259]


def test_a_prefix_space_where_the_class_ignores_it(tmp_path):
    folder = tiny_folder(tmp_path, "PreTrainedTokenizerFast")
    stages = sequence(split(r"\d"), byte_level(use_regex=False))
    edit_json(folder / "tokenizer.json", pre_tokenizer=stages)
    tok = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    assert survives(tok, tmp_path / "saved", "a1") == tok.convert_tokens_to_ids(["Ġ", "a", "1"])


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("bert-base-cased", {"add_prefix_space": True, "legacy": False, "do_lower_case": True}),
        ("bert-base-cased", {"add_prefix_space": False, "fix_mistral_regex": True}),
        ("roberta-base", {"do_lower_case": False, "keep_accents": True, "add_prefix_space": True}),
        ("bert-base-cased", {"strip_accents": None, "src_lang": None}),
    ],
)
def test_an_option_that_holds_already(model, options):
    same(load_both(zoo(model), **options), lambda tok: tok.encode("Café Hello"))


@pytest.mark.parametrize(
    "options",
    [
        {"do_lower_case": True},
        {"strip_accents": True},
        {"add_bos_token": True},
        {"src_lang": "en"},
        {"tgt_lang": "en"},
        {"extra_ids": 3},
        {"language": "de"},
    ],
)
def test_an_option_that_cannot_work(options, tmp_path):
    folder = tiny_folder(tmp_path, "PreTrainedTokenizerFast")
    with pytest.raises((isotok.InputError, TypeError), match=next(iter(options))):
        AutoTokenizer.from_pretrained(folder, legacy=False, **options)


def test_the_defaults_that_libraries_pass_on(tmp_path):
    folder = tiny_folder(tmp_path, "PreTrainedTokenizerFast")
    given = {"proxies": {"https": "a"}, "sp_model_kwargs": {"alpha": 1}, "never_split": ["a"]}
    given |= {"use_auth_token": "a"}
    defaults = dict.fromkeys([*given, "resume_download"]) | {"code_revision": "main"}
    same(load_both(folder, **defaults), lambda tok: tok.encode("a b"))
    for name, value in given.items():
        with pytest.raises(TypeError, match=name):
            AutoTokenizer.from_pretrained(folder, **{name: value})


@pytest.mark.parametrize("flags", [{}, {"normalized": True}, {"lstrip": True}])
def test_a_special_token_is_normalized_only_on_request(flags):
    def load(auto):
        # Loading changes a token, so each class gets its own.
        pad, mask, more = (transformers.AddedToken(it, **flags) for it in ["<p>", "[MASK]", "<x>"])
        # Version 5 does not make a listed token special.
        listed = {"additional_special_tokens": [more]} if IS_4 else {}
        return auto.from_pretrained(
            zoo("bert-base-uncased"), pad_token=pad, mask_token=mask, **listed
        )

    tokenizers = [load(AutoTokenizer), load(transformers.AutoTokenizer)]
    same(tokenizers, lambda tok: tok.encode("<p> <P> <x> <X> [MASK] [mask]"))


@pytest.mark.parametrize("name", ["Llama", "Gemma"])
@pytest.mark.parametrize("is_listed", [False, True])
def test_use_fast_false_keeps_the_added_tokens_of_a_tokenizer_json(name, is_listed, tmp_path):
    """Older folders do not list these tokens in their configuration."""
    (tmp_path / "tokenizer.model").write_bytes(trained(name.lower()))
    config = tmp_path / "tokenizer_config.json"
    edit_json(config, tokenizer_class=f"{name}Tokenizer")
    reference = transformers.AutoTokenizer.from_pretrained(tmp_path)
    reference.add_tokens("<new>")
    reference.save_pretrained(tmp_path)
    if not is_listed:
        config.write_text(json.dumps({"tokenizer_class": f"{name}Tokenizer"}))
        (tmp_path / "added_tokens.json").unlink(missing_ok=True)
    tokenizers = load_both(tmp_path, use_fast=False)
    assert same(tokenizers, lambda tok: tok.encode("<new>")[-1]) == len(reference) - 1
    if IS_4:
        same(tokenizers, lambda tok: tok.encode(f" a<new>b {tok.eos_token} c"))


def test_llama_without_use_fast_has_the_ids_of_its_model_file(tmp_path):
    """Mistral's two files differ on a space at the start, and on a word after a marker."""
    sentencepiece = pytest.importorskip("sentencepiece")
    folder = shutil.copytree(zoo("mistral-v0.1"), tmp_path / "model")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizer"}')
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model"))
    wanted = pieces.encode(" a", add_bos=True)
    tok = AutoTokenizer.from_pretrained(folder, use_fast=False, pad_token="<pad>")
    assert tok.encode(" a") == wanted != AutoTokenizer.from_pretrained(folder).encode(" a")
    tok.add_eos_token = True
    tok.save_pretrained(tmp_path / "saved")
    saved = AutoTokenizer.from_pretrained(tmp_path / "saved", use_fast=False)
    for again in [saved, pickle.loads(pickle.dumps(tok))]:
        assert again.encode(" a") == [*wanted, pieces.eos_id()]
        assert again.pad_token_id == len(pieces)
    if IS_4:
        same(load_both(folder, use_fast=False), lambda slow: slow.encode(" a</s>b"))


@pytest.mark.parametrize("legacy", [False, True])
def test_the_attributes_that_llamas_scripts_read(legacy, tmp_path):
    (tmp_path / "tokenizer.model").write_bytes(trained("llama"))
    edit_json(tmp_path / "tokenizer_config.json", tokenizer_class="LlamaTokenizer", legacy=legacy)
    same(load_both(tmp_path), lambda tok: [tok.legacy, tok.vocab_file])


def test_fix_mistral_regex(tmp_path):
    """The folder has the size of Mistral's, and a pattern that keeps numbers whole."""
    folder = tiny_folder(tmp_path, "PreTrainedTokenizerFast")
    edit_json(folder / "config.json", model_type="mistral", transformers_version="4.50.0")
    document = isotok.load(folder / "tokenizer.json").get_vocab()
    vocab = {
        token: id_ for id_, token in enumerate([*document, "12", *map("x{}".format, range(10**5))])
    }
    model = {"type": "BPE", "vocab": vocab, "merges": [["1", "2"]]}
    stages = sequence(split(r"\d+"), byte_level(use_regex=False))
    edit_json(folder / "tokenizer.json", model=model, pre_tokenizer=stages)
    with pytest.warns(UserWarning, match="fix_mistral_regex"):
        assert AutoTokenizer.from_pretrained(folder).tokenize("12") == ["12"]
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*fix_mistral_regex")
        tok = AutoTokenizer.from_pretrained(folder, fix_mistral_regex=True)
    assert survives(tok, tmp_path / "saved", "12") == [vocab["1"], vocab["2"]]


def saved_by_5(source, target, **options):
    if IS_4:
        assert reference_5.ask(reference_5.save, source, target, **options) is None
    else:
        reference_5.save(source, target, **options)
    return target


def test_an_option_leaves_the_template_that_version_5_saved(tmp_path):
    markers = {"add_bos_token": False, "add_eos_token": True}
    folder = saved_by_5(zoo("llama2"), tmp_path, **markers)
    hello, start, end = map(isotok.load(zoo("llama2")).token_to_id, ["▁Hello", "<s>", "</s>"])
    assert AutoTokenizer.from_pretrained(folder, legacy=False).encode("Hello") == [hello, end]
    tok = AutoTokenizer.from_pretrained(folder, add_bos_token=True)
    assert tok.encode("Hello") == [start, hello, end]


def test_a_folder_that_version_5_saved(tmp_path):
    settings = {"additional_special_tokens": ["<a>"], "extra_special_tokens": None}
    source = tiny_folder(tmp_path / "old", "PreTrainedTokenizerFast", ["<a>", "<img>"], **settings)
    tok = AutoTokenizer.from_pretrained(saved_by_5(source, tmp_path / "new", image_token="<img>"))
    assert dict(tok("<img><a>")) == {"input_ids": [257, 256], "attention_mask": [1, 1]}
    assert (tok.image_token_id, sorted(tok.all_special_ids)) == (257, [256, 257])
    tok.save_pretrained(tmp_path / "again")
    again = transformers.AutoTokenizer.from_pretrained(tmp_path / "again")
    assert (again.image_token_id, sorted(again.all_special_ids)) == (257, [256, 257])


def test_the_reported_folder_of_version_5(tmp_path):
    case = reported_case("saved-by-5-1")
    tok = AutoTokenizer.from_pretrained(
        configured(case["model"], tmp_path, **case["input"]["config"])
    )
    assert tok.encode(case["input"]["text"], add_special_tokens=False) == case["want"]


def test_version_5_saves_a_translation_model_on_its_target_side(tmp_path):
    markers = ["<s>", "</s>", "<unk>", "<pad>", "__eng__", "__fra__"]
    source = tiny_folder(tmp_path / "old", "SeamlessM4TTokenizer", markers)
    tok = AutoTokenizer.from_pretrained(saved_by_5(source, tmp_path / "new"))
    rows = tok("", text_target="", padding=False, pad_to_multiple_of=None)
    assert (rows["input_ids"], rows["labels"]) == ([260, 257], [257, 261, 257])


def test_a_gguf_file(tmp_path):
    keys = bpe_keys(**{"tokenizer.chat_template.tool_use": "{{ 'ab' }}", "add_bos_token": True})
    with_weights(write_gguf(tmp_path / "model.gguf", keys))
    tok = AutoTokenizer.from_pretrained(tmp_path, gguf_file="model.gguf", pad_token="<|im_end|>")
    ab, start, end, chat = 257, 259, 260, [{"role": "user", "content": "ab"}]
    assert (tok.bos_token, tok.eos_token_id, tok.model_max_length) == ("<|im_start|>", end, 64)
    assert dict(tok(["ab", ""], padding=True)) == {
        "input_ids": [[start, ab], [start, end]],
        "attention_mask": [[1, 1], [1, 0]],
    }
    assert tok.apply_chat_template(chat, return_dict=False) == [start, ab, end]
    assert tok.apply_chat_template(chat, chat_template="tool_use", tokenize=False) == "ab"
    assert survives(tok, tmp_path / "saved", "ab") == [start, ab]


def test_a_published_gguf_file_gives_the_ids_of_the_models_folder():
    path, text = published("llama-spm"), "Größe: 12 🦊"
    tok = AutoTokenizer.from_pretrained(path.parent, gguf_file=path.name, add_eos_token=True)
    sentencepiece = pytest.importorskip("sentencepiece")
    pieces = sentencepiece.SentencePieceProcessor(str(zoo("llama2-meta") / "tokenizer.model"))
    ids = pieces.encode(text, add_bos=True, add_eos=True)
    assert tok.encode(text) == ids
    assert tok.decode(ids, skip_special_tokens=True) == text
