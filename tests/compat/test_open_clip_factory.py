"""`get_tokenizer` beside open_clip's."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

import isotok
from helpers.corpora import corpus
from helpers.hub import hub_file

theirs = pytest.importorskip("open_clip")
from isotok.compat import open_clip as ours  # noqa: E402

pytestmark = pytest.mark.usefixtures("tiktoken_cache")

TEXTS = [
    "",
    "A Photo_of two  owls &amp; a cafÃ©!",
    "long " * 300,
    "<|endoftext|> [SEP] <start_of_text> 🦜",
]
FACTS = ["context_length", "vocab_size", "sot_token_id", "eot_token_id", "pad_token_id"]


def assert_same(name, **options):
    tok, reference = (library.get_tokenizer(name, **options) for library in (ours, theirs))
    tok = pickle.loads(pickle.dumps(tok))
    assert type(tok).__name__ == type(reference).__name__
    assert [getattr(tok, fact) for fact in FACTS] == [getattr(reference, fact) for fact in FACTS]
    assert sorted(tok.all_special_ids) == sorted(reference.all_special_ids)
    texts = TEXTS + corpus("captions")[:200]
    calls = [{"output_mask": True}, {"context_length": 8, "add_special_tokens": False}]
    if not isinstance(tok, ours.SimpleTokenizer):
        calls.append({"pad": False})
    for call in calls:
        got, wanted = ([part.tolist() for part in one(texts, **call)] for one in (tok, reference))
        assert got == wanted
    rows = reference(TEXTS)
    assert tok(TEXTS[1]).dtype == rows.dtype
    assert tok.encode(TEXTS[1], True) == reference.encode(TEXTS[1], True)
    for skip, stop in [(False, True), (True, False), (False, False)]:
        assert tok.batch_decode(rows, skip, stop) == reference.batch_decode(rows, skip, stop)


def test_the_table_has_every_model_of_open_clip():
    from isotok.compat.open_clip.factory import _built_in

    def settings(name):
        config = theirs.get_model_config(name)
        text = {"context_length": 77} | (config.get("text_cfg") or config["multimodal_cfg"])
        prefixes = ("context_length", "hf_tokenizer", "tokenizer_", "tiktoken_")
        return {key: value for key, value in text.items() if key.startswith(prefixes)}

    assert _built_in() == {name: settings(name) for name in theirs.list_models()}


@pytest.mark.parametrize(
    "name", ["ViT-B-32", "coca_base", "naflexgenlip_test", "moderntext-naflex_ViT-B-16"]
)
def test_models_by_name(name):
    assert_same(name)


def test_options_override_the_models():
    assert_same("PE-Core-B-16", context_length=20, clean="canonicalize")


def model_folder(folder, **text_cfg):
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": {"text_cfg": text_cfg}}))
    return f"local-dir:{folder}"


@pytest.mark.parametrize(
    ("repo", "options"),
    [
        ("google-bert/bert-base-uncased", {"strip_sep_token": True}),
        ("google-t5/t5-small", {"clean": "canonicalize"}),
    ],
)
@pytest.mark.download
def test_a_folder_with_another_vocabulary(tmp_path, repo, options):
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json"]:
        shutil.copy(hub_file(repo, name), tmp_path)
    assert_same(model_folder(tmp_path, hf_tokenizer_name=repo, tokenizer_kwargs=options))


@pytest.mark.download
def test_a_model_on_the_hub_without_open_clips_configuration():
    assert_same("hf-hub:FacebookAI/roberta-base")


def test_a_folder_with_its_own_ranks(tmp_path):
    paths = theirs.get_tokenizer("naflexclap_xs").save_pretrained(tmp_path)
    assert_same(model_folder(tmp_path, tokenizer_type="tiktoken", **paths))
    outside = {**paths, "tiktoken_bpe_path": str(Path("..", "ranks"))}
    with pytest.raises(isotok.VocabularyError, match="outside the model's folder"):
        ours.get_tokenizer(model_folder(tmp_path, tokenizer_type="tiktoken", **outside))


def test_an_unknown_name_warns_and_a_bad_folder_fails(tmp_path):
    with pytest.warns(UserWarning, match="'ViT-B/32' is unknown"):
        assert ours.get_tokenizer("ViT-B/32")("cat").tolist() == theirs.tokenize("cat").tolist()
    with pytest.raises(FileNotFoundError, match=r"open_clip_config\.json"):
        ours.get_tokenizer(f"local-dir:{tmp_path}")
    (tmp_path / "open_clip_config.json").write_text("{}")
    with pytest.raises(isotok.VocabularyError, match="model_cfg"):
        ours.get_tokenizer(f"local-dir:{tmp_path}")
