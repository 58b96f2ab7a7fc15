"""Ids as people paste them."""

import json

import numpy as np
import pytest

from helpers.demo_page import copied, copied_ids, drop, expect, expect_ids, panel, write
from helpers.runtimes import node
from helpers.tiny import added, tokenizer_json

pytestmark = pytest.mark.slow

READ = """
import { readFileSync } from "node:fs";
import { readRows } from "./web-demo/worker/printed-ids.js";
const read = (input) => {
  try {
    return readRows(input).map((row) => row.ids);
  } catch (error) {
    return error.message;
  }
};
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(read)));
"""


def read(inputs):
    printed = node("--input-type=module", "-e", READ, stdin=json.dumps(list(inputs)))
    return dict(zip(inputs, json.loads(printed), strict=True))


def test_each_way_of_printing_gives_the_same_ids():
    array = np.array([[15496, 5]], dtype=np.int32)
    batch = {"attention_mask": [1, 1], "input_ids": [15496, 5], "token_type_ids": [0, 0]}
    eager = "<tf.Tensor: shape=(1, 2), dtype=int32, numpy=\narray([[15496,     5]], dtype=int32)>"
    forms = [
        *map(str, [array, list(array[0]), batch, {"input_ids": array}]),
        repr(array),
        json.dumps(batch, indent=2),
        "15496;5",
        "tensor([15496.,     5.])",
        "Out[3]: [15496, 5]",
        "input_ids = 15496, 5",
        "[tensor(15496, device='cuda:0'), tensor(5, device='cuda:0')]",
        "tensor([15496,     5], device='cuda:0', dtype=torch.int32)",
        "{'input_ids': tensor([[15496,     5]]), 'attention_mask': tensor([[1, 1]])}",
        eager,
        f"{{'input_ids': {eager}, 'attention_mask': {eager}}}",
        "tf.Tensor([[15496     5]], shape=(1, 2), dtype=int32)",
        "Array([15496,     5], dtype=int32, weak_type=True)",
        "DeviceArray([[15496,     5]], dtype=int32)",
        str({"input_ids": array, "attention_mask": np.array([[True, True]])}),
        "{'input_ids': tensor([[15496, 5]]), 'attention_mask': tensor([[ True, False]])}",
        '{"input_ids": [15496, 5], "attention_mask": [true, false]}',
        "Uint32Array(2) [ 15496, 5 ]",
        "{ inputIds: BigInt64Array(2) [ 15496n, 5n ], shape: [ 1, 2 ] }",
        "(2) [15496, 5]",
    ]
    assert read(forms) == {form: [[15496, 5]] for form in forms}


def test_scalars_and_batches():
    rows = {
        "np.int64(5)": [[5]],
        "<tf.Tensor: shape=(), dtype=int32, numpy=5>": [[5]],
        "[[1], [], [-100, 2]]": [[1], [], [-100, 2]],
        "[[1 2]\n [3 4]]": [[1, 2], [3, 4]],
        "[{'input_ids': [1], 'labels': [-100]}, {'input_ids': [2], 'labels': [2]}]": [[1], [2]],
    }
    assert read(rows) == rows


def test_a_refusal_blames_the_bad_id():
    complaints = {
        "tensor([15496, cat])": "“cat” is not an id",
        "tensor([15496, 5-], device='cuda:0')": "“5-” is not an id",
        "{'input_ids': array([1.5])}": "“1.5” is not an id",
        repr(np.arange(2000)): "“...” stands for ids that were not printed",
        "{'attention_mask': [1, 1]}": "This has no “input_ids”",
    }
    for printed, message in read(complaints).items():
        assert message.startswith(complaints[printed])


def test_decoding(page, url):
    page.goto(f"{url}#t=gpt2&text=my+draft")
    gpt2, box = panel(page, "GPT-2"), page.locator("#input")
    page.get_by_label("Decode").check()
    for ids in ["[15496, 995]", "\ufeff15496\r\n\r\n995", "tensor([[15496, 995]], device='cpu')"]:
        box.fill("")
        expect_ids(gpt2, [])
        box.fill(ids)
        expect(gpt2.locator(".decoded p")).to_have_text("Hello world")
    assert copied(page, gpt2, "Copy text") == "Hello world"
    complaints = {"cat": "“cat”", "-1": "-1", "1.5": "“1.5”", 2**32: "that large", 60000: "60000"}
    for bad, complaint in complaints.items():
        box.fill(f"15496 {bad}")
        expect(gpt2.get_by_role("alert")).to_contain_text(complaint)
        expect(gpt2.locator(".result")).to_be_hidden()
    page.get_by_label("Encode").check()
    expect(box).to_have_value("my draft")
    expect(gpt2.get_by_role("alert")).to_be_hidden()


def test_the_text_comes_first_and_unknown_ids_can_be_skipped(page, url):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{url}#t=gpt2&ids=-100+{'15496+' * 600}60000")
    gpt2 = panel(page, "GPT-2")
    expect(gpt2.get_by_role("alert")).to_contain_text("tick “Skip ids that have no token”")
    expect(gpt2.get_by_role("alert")).not_to_contain_text("skip_unknown")
    page.get_by_label("Skip ids that have no token").check()
    expect(gpt2.locator(".decoded p")).to_have_text("Hello" * 600)
    expect(gpt2.locator(".decoded p")).to_be_in_viewport(ratio=1)
    assert copied_ids(gpt2) == [15496] * 600


@pytest.mark.parametrize(
    ("view", "printed", "whole", "skipped", "kept"),
    [
        # CLIP pads with 0, which is also "!" inside a word.
        ("clip", "49406 0 320 49407 0 0", "<|startoftext|>!a <|endoftext|>!!", "!a ", [0, 320]),
        # transformers pads it with the end marker.
        (
            "clip",
            "[[49406, 320, 49407, 49407]]",
            "<|startoftext|>a " + "<|endoftext|>" * 2,
            "a ",
            [[320]],
        ),
        (
            "gpt2",
            "{'input_ids': [[13, 15496], [995, 50256]], "
            "'attention_mask': [[False, True], [True, True]]}",
            ".Hello\n world<|endoftext|>",
            "Hello\n world",
            [[15496], [995]],
        ),
    ],
)
def test_special_tokens_and_padding_can_be_skipped(page, url, view, printed, whole, skipped, kept):
    page.goto(f"{url}#t={view}&ids={printed}")
    assert copied(page, page, "Copy text") == whole
    page.get_by_label("Skip special tokens and padding").check()
    assert copied(page, page, "Copy text") == skipped
    assert copied_ids(page.locator(".panel")) == kept
    expect(page.locator(".count")).to_have_text(str(np.size(kept)))


def test_padding_on_the_left_is_skipped_there(own, tmp_path):
    document = tokenizer_json([["a", "b"]], added_tokens=[added("<pad>", special=True)])
    config = {"pad_token": "<pad>", "padding_side": "left"}
    files = {"tokenizer.json": document, "tokenizer_config.json": config}
    drop(own, *write(tmp_path, {name: json.dumps(value) for name, value in files.items()}))
    expect_ids(own, [256, 66])
    own.page.get_by_label("Decode").check()
    own.page.locator("#input").fill("257 257 256")
    own.page.get_by_label("Skip special").check()
    expect_ids(own, [256])
