"""The demo's view of a chat."""

import json

import pytest

from helpers.chats import apply, reference
from helpers.demo_page import copied, drop, expect, expect_ids, panel, press, write
from helpers.zoo import zoo

pytestmark = pytest.mark.slow

MESSAGES = [{"role": "user", "content": "Hi\nthere"}, {"role": "assistant", "content": "Yes"}]


def test_the_authors_of_the_tokens_are_told_apart(own):
    page, fetched = own.page, []
    page.context.on("request", lambda request: fetched.append(request.url))
    drop(own, zoo("smollm2"))
    expect(own.locator(".count")).to_have_text("1")
    assert not [url for url in fetched if "chat.wasm" in url]

    page.get_by_role("radio", name="Chat").check()
    page.get_by_label("Messages").fill("User: Hi\nthere\n\nassistant: Yes\n")
    expect_ids(own, apply(reference("smollm2"), MESSAGES, tokenize=True))
    expect(own.locator(".token.by-assistant")).to_have_text(["Yes", "<|im_end|>"])
    expect(own.locator(".token.by-others")).to_have_text(["Hi", "↵", "there"])
    assert copied(page, own, "Copy text") == apply(reference("smollm2"), MESSAGES)

    page.get_by_label("Messages").fill(json.dumps({"messages": MESSAGES[:1]}))
    page.get_by_label("Start the assistant").check()
    want = apply(reference("smollm2"), MESSAGES[:1], tokenize=True, add_generation_prompt=True)
    expect_ids(own, want)
    assert "add-prompt=1&chat=" in copied(page, page, "Share link")

    press(page, "A marker in a message")
    expect(own.locator(".token.by-others")).to_contain_text(["·<", "|", "im"])


def test_what_cannot_be_shown_is_explained(page, url, tmp_path):
    page.goto(f"{url}#t=gpt2&chat=user:+Hi")
    expect(panel(page, "GPT-2").get_by_role("alert")).to_contain_text("open a chat model’s whole")
    own = panel(page, "Your files")
    files = {
        "merges.txt": "a b",
        # The search for the mask renders the question alone with a prompt, which takes too much.
        "chat_template.jinja": "<i>{{ messages[0].content }}"
        "{% if messages[1] %}>{{ messages[1].content }}"
        "{% elif messages | length == 1 and add_generation_prompt %}{{ 'x' * 10**9 }}{% endif %}",
        "additional_chat_templates/tool_use.jinja": "{{ raise_exception('<b>No</b> tools') }}",
    }
    write(tmp_path, files)
    drop(own, tmp_path)
    expect(own.locator(".token")).to_have_text([*"<i>Hi"])
    page.get_by_label("Messages").fill("user: Hi\nassistant: Yes")
    expect(own.locator(".caveat")).to_contain_text("too much work")
    press(page, "A tool call")
    expect(own.get_by_role("alert")).to_have_text("<b>No</b> tools")
    page.get_by_label("Messages").fill("Hi")
    expect(own.get_by_role("alert")).to_contain_text("Start each message on a new line")
