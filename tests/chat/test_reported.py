"""What users have reported against other tokenizers."""

import pytest

import isotok
from helpers.chats import model, stretches, template
from helpers.conformance import reported_case, reported_cases
from helpers.outside import shared


@pytest.mark.parametrize("name", ["tojson-plain", "tojson-ensure-ascii", "template-whitespace"])
def test_text(name):
    row = reported_case(name)
    assert model("smollm2").render_chat(**row["input"]) == row["want"]


def test_arguments_as_a_string_of_json():
    for row in reported_cases("from-json-"):
        options = {**row["input"], "template": template(row["input"]["template"])}
        assert model(row["model"]).render_chat(**options) == row["want"]


def test_a_marker_in_a_message_stays_text():
    row = reported_case("chat-marker-in-content")
    assert model("smollm2").encode_chat(**row["input"]) == row["want"]


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("assistant-mask-first-token", "smollm2"),
        ("assistant-mask-trailing-space", "bert-base-uncased"),
    ],
)
def test_mask(name, folder):
    row = reported_case(name)
    ids, mask = model(folder).encode_chat_with_mask(**row["input"])
    assert {"input_ids": ids, "assistant_mask": mask} == row["want"]


@pytest.mark.parametrize("row", reported_cases("mask-"), ids=lambda row: row["name"])
def test_stretches_of_the_mask(row):
    given = row["input"]
    tok = model(row["model"]).with_special_tokens(given["markers"])
    options = {"template": template(given["template"]), **given.get("options", {})}
    assert stretches(tok, *tok.encode_chat_with_mask(given["messages"], **options)) == row["want"]


def test_there_is_no_second_start_marker():
    row = reported_case("double-bos-llama")
    tok = isotok.load(shared(row["model"]), family="llama", legacy=False, add_bos_token=True)
    assert tok.encode_chat(**row["input"]) == row["want"]
