"""Fetch, against a local server that stands in for the hub and its file hosts."""

import json
import re

import pytest

from helpers.demo_hub import HUB, ProxyState, hub_proxy
from helpers.demo_page import (
    copied,
    expect,
    expect_ids,
    expect_own_models,
    failure,
    panel,
    press,
    write,
)
from helpers.gguf_files import bpe_keys, with_weights, write_gguf
from helpers.runtimes import node

pytestmark = pytest.mark.slow

READ = """
import { readFileSync } from "node:fs";
import { readAddress, writeAddress } from "./web-demo/page/hub-address.js";
const read = (typed) => {
  try {
    const address = readAddress(typed);
    return [address, readAddress(writeAddress(address))].map(Object.values);
  } catch (error) {
    return error.message;
  }
};
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(read)));
"""


@pytest.fixture
def hub():
    return ProxyState()


@pytest.fixture
def page(browser, hub, tmp_path):
    # With the merge "a b", "ab" is 256 and "c" is 66.
    files = {
        "org/model/merges.txt": "a b",
        "org/model/README.md": "?",
        "org/pipeline/tokenizer/merges.txt": "b c",
        "private/model/merges.txt": "a b",
    }
    write(tmp_path, files)
    with hub_proxy(tmp_path, hub) as proxy:
        options = {"proxy": {"server": proxy, "bypass": "127.0.0.1"}, "ignore_https_errors": True}
        permissions = ["clipboard-read", "clipboard-write"]
        with browser.new_context(permissions=permissions, **options) as context:
            yield context.new_page()


def fetch(page, name):
    page.get_by_label("Model on the hub").fill(name)
    press(page, "Fetch")


def read(addresses):
    printed = node("--input-type=module", "-e", READ, stdin=json.dumps(list(addresses)))
    return dict(zip(addresses, json.loads(printed), strict=True))


def test_each_form_of_address_is_read_and_survives_a_link():
    plain = ["org/name", "main", "", ""]
    addresses = {
        " org/name/ ": plain,
        "hf:org/name": plain,
        "hf.co/org/name": plain,
        "https://www.huggingface.co/org/name?library=transformers#usage": plain,
        "https://huggingface.co/org/name/discussions/12": plain,
        "https://huggingface.co/org/name/tree/main": plain,
        "org/name/a/b": ["org/name", "main", "a/b", ""],
        "huggingface.co/org/name/tree/v1.0/sub%20folder": ["org/name", "v1.0", "sub folder", ""],
        "huggingface.co/org/name/tree/refs%2Fpr%2F1": ["org/name", "refs/pr/1", "", ""],
        "huggingface.co/org/name/tree/refs/pr/1/sub": ["org/name", "refs/pr/1", "sub", ""],
        "huggingface.co/org/name/blob/main/a/vocab.txt": ["org/name", "main", "a", "vocab.txt"],
        "hf.co/org/name/resolve/abc/q4.gguf?download=true": ["org/name", "abc", "", "q4.gguf"],
        "hf:org/name/q4.gguf": ["org/name", "main", "", "q4.gguf"],
        "gpt2": ["gpt2", "main", "", ""],
        "https://huggingface.co/gpt2/tree/main/onnx": ["gpt2", "main", "onnx", ""],
    }
    assert read(addresses) == {typed: [parts, parts] for typed, parts in addresses.items()}
    assert read(["no such name", "https://example.org/a/b", "hf.co/datasets/a/b"]) == {
        "no such name": "A model’s name looks like google-t5/t5-small.",
        "https://example.org/a/b": "This page fetches only from huggingface.co.",
        "hf.co/datasets/a/b": "This is the address of a data set or a Space, and not of a model.",
    }


def test_models_are_fetched_through_a_second_host_and_only_on_request(own, page, hub):
    expect(page.locator("#hub")).to_contain_text("only that name, to huggingface.co")
    fetch(page, f"https://www.{HUB}/org/model/blob/main/README.md?code=true")
    expect_ids(own, [256, 66])
    assert hub.hosts == [HUB, HUB, hub.file_host]
    fetch(page, f"{HUB}/org/pipeline/tree/refs%2Fpr%2F1/tokenizer")
    expect_ids(own, [64, 256])
    expect_own_models(page, ["org/model", "org/pipeline/tokenizer@refs/pr/1"])

    link = copied(page, page, "Share link")
    page.goto("about:blank")
    hub.hosts.clear()
    page.goto(link)
    expect(own.locator(".hint")).to_contain_text("Press Fetch")
    assert not hub.hosts
    press(own, "Fetch it")
    expect_ids(own, [64, 256])
    expect(own.locator(".notes li")).to_have_count(1)
    expect(own.locator(".notes")).not_to_contain_text("other files")


def test_a_renamed_model_in_a_link_and_one_that_has_changed_since(own, page, url, hub, tmp_path):
    hub.renamed["old/name"] = "org/model"
    page.goto(f"{url}#t=own&file=merges.txt&hub=old%2Fname&text=abc")
    expect(page.get_by_label("Model on the hub")).to_have_value("old/name")
    press(page, "Fetch")
    expect_ids(panel(page, "old/name"), [256, 66])
    write(tmp_path, {"org/model/merges.txt": "b c"})
    page.reload()
    press(page, "Fetch")
    expect_ids(own, [64, 256])
    expect(own.locator(".notes")).to_contain_text("read with old/name, and these are other files")


def test_only_the_start_of_a_gguf_file_is_fetched(own, page, hub, tmp_path):
    (tmp_path / "org/quantized").mkdir()
    for name in ["q4.gguf", "q8.gguf"]:
        with_weights(write_gguf(tmp_path / "org/quantized" / name, bpe_keys([("b", "c")])))
    fetch(page, "org/quantized")
    press(page, "q8.gguf")
    expect_ids(panel(page, "q8.gguf"), [64, 256])
    assert 0 < hub.sent < 1 << 20


def test_refusals_name_what_the_page_can_do_and_close_nothing(own, page, hub):
    fetch(page, "org/model")
    expect_ids(own, [256, 66])
    for name, state, says in [
        ("org/modle", {}, "Check the name"),
        ("private/model", {}, "private or gated? This page cannot log in"),
        ("org/model", {"is_gated": True}, "org/model is gated. This page cannot log in"),
        ("org/model/tree/v9", {}, "org/model has no revision v9"),
        ("org/model/blob/main/q4.gguf", {}, "org/model has no file q4.gguf"),
        ("org/pipeline", {}, "write org/pipeline/tokenizer"),
        ("no such name", {}, "looks like google-t5/t5-small"),
        ("org/model", {"failures": {"/api/": [(0, {})] * 9}}, "the hub cannot be reached"),
        ("org/model", {"login_page": "text/html"}, "such as a network’s login page"),
        ("org/model", {"login_page": "text/plain"}, "such as a network’s login page"),
    ]:
        vars(hub).update({"is_gated": False, "failures": {}, **state})
        fetch(page, name)
        expect(failure(page)).to_contain_text(says)
        expect(failure(page)).not_to_contain_text(re.compile("Failed to fetch|Unexpected token"))
        press(page, "Dismiss")
    expect_own_models(page, ["org/model"])
    page.locator("#input").fill("ab")
    expect_ids(own, [256])


def test_a_hung_hub_shows_progress_and_can_be_cancelled(own, page, hub):
    hub.hangs_at = "merges.txt"
    expect(page.locator(".count")).to_have_text("1")
    with page.expect_worker() as started:
        fetch(page, "org/model")
    expect(page.locator(".attempt .doing")).to_have_text("Fetching org/model… 2 KB")
    with started.value.expect_event("close"):
        press(page, "Cancel")
    expect(page.locator(".attempt")).to_have_count(0)
    hub.hangs_at = ""
    fetch(page, "org/model")
    expect_ids(own, [256, 66])


def test_the_policy_lets_a_redirect_go_to_no_other_site(own, page, hub):
    hub.failures["/api/"] = [(307, {"Location": "https://elsewhere.test/"})]
    fetch(page, "org/model")
    expect(failure(page)).to_contain_text("did not arrive")
    assert hub.hosts == [HUB]
