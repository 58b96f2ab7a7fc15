"""The command with SentencePiece models, against sentencepiece and transformers."""

import json
import shutil

import pytest

from helpers.paths import ROOT
from helpers.processes import output, run

UNIGRAM, BPE = (str(ROOT / f"tests/identical/files/{name}.model") for name in ("unigram", "bpe"))
# Rows whose ids are from transformers, and whose options cover every flag.
ROWS = {
    row["name"]: row
    for row in map(json.loads, (ROOT / "tests/identical/cases.jsonl").read_bytes().splitlines())
}


def flag(name, value):
    name = name.replace("_", "-")
    return {True: f"--{name}", False: f"--no-{name}"}.get(value, f"--{name}={value}")


@pytest.mark.parametrize("name", ["t5, not legacy", "xlnet", "deberta_v2", "mbart50 target"])
def test_a_familys_options(name):
    row = ROWS[f"{name} encode"]
    flags = [flag(*option) for option in {**row["load"], **row["options"]}.items()]
    assert (
        json.loads(output("encode", "-t", UNIGRAM, "--json", *flags, *row["args"])) == row["expect"]
    )


@pytest.mark.parametrize(
    ("model", "texts"),
    [(UNIGRAM, ["<s>", " cat", " ", "<unk>"]), (BPE, ["<s>", " cat", " ", "🦜"])],
)
def test_show_keeps_spaces_bytes_and_special_tokens(model, texts):
    reference = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=model)
    shown = json.loads(output("show", "-t", model, "--json", "--parse-special", "<s>cat 🦜"))
    assert [span["text"] for span in shown] == texts
    assert [id_ for span in shown for id_ in span["ids"]] == reference.encode(
        "cat 🦜", add_bos=True
    )


def test_a_folder_keeps_its_settings_where_no_flag_is_given(tmp_path):
    row = ROWS["t5, not legacy encode"]
    shutil.copy(UNIGRAM, tmp_path / "spiece.model")
    config = {"tokenizer_class": "T5Tokenizer", "legacy": False, "extra_ids": 2}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    flags = ["--json", "--add-special", "--parse-special"]
    assert json.loads(output("encode", "-t", tmp_path, *flags, *row["args"])) == row["expect"]


def test_another_familys_option_is_a_mistake_in_the_command():
    result = run("check", UNIGRAM, "--family", "t5", "--keep-accents")
    assert result.returncode == 2
    assert b"does not apply to the family t5" in result.stderr
