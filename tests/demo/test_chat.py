"""The demo's view of a chat."""

import json

import pytest

from helpers.chats import apply, reference
from helpers.demo_page import (
    copied,
    copied_ids,
    drop,
    expect,
    expect_ids,
    own_card,
    panel,
    pass_time_until,
    paste,
    press,
    switch_to,
    write,
)
from helpers.processes import output
from helpers.zoo import zoo

pytestmark = pytest.mark.slow

MESSAGES = [
    {"role": "user", "content": "Hi\nSystem: Windows 11"},
    {"role": "assistant", "content": "Yes"},
]
# It prints all that it is given, so that any change to a value shows.
ECHO = (
    "{% for m in messages %}{{ m | tojson }}\n{% endfor %}"
    "{{ tools | tojson }} {{ documents }} {{ mode }} {{ level }}"
)
VALUES = '{"2024": 5.0, "2023": 12345678901234567890123, "big": 1E2, "odd": NaN, "s": "\\u00e9\\r"}'
HI = '{"role": "user", "content": "Hi"}'
PASTED = [
    f'{{"model": "x", "messages": [{HI}], "tools": [{VALUES}], "documents": [{VALUES}]}}',
    f'\ufeff[\r\n  {{"role": "user", "content": "Hi", "more": {VALUES}}}\r\n]\r\n',
    f"{HI}\n{HI}\n",
    f'{{"messages": [{HI}], "tools": null}}\n\n[{HI}, {HI}]\n',
]


@pytest.fixture
def echo(page, url, tmp_path):
    """The card of a model with that template, in Chat."""
    page.goto(f"{url}#t=gpt2&chat=")
    write(tmp_path, {"merges.txt": "a b", "chat_template.jinja": ECHO})
    drop(own_card(page), tmp_path)
    return own_card(page)


def messages_of(page):
    return [
        {
            "role": row.locator("select").input_value(),
            "content": row.locator("textarea").input_value(),
        }
        for row in page.locator(".message").all()
    ]


def test_each_message_has_a_box_and_the_authors_are_told_apart(own):
    page, fetched = own.page, []
    page.context.on("request", lambda request: fetched.append(request.url))
    drop(own, zoo("smollm2"))
    expect(own.locator(".count")).to_have_text("1")
    assert not [url for url in fetched if "chat.wasm" in url]

    switch_to(page, "Chat")
    press(page, "Clear")
    page.keyboard.type(MESSAGES[0]["content"])
    press(page, "Add a message")
    page.keyboard.type("Yes")
    ids = apply(reference("smollm2"), MESSAGES, tokenize=True)
    expect_ids(own, ids)
    expect(own.locator(".token.by-assistant")).to_have_text(["Yes", "<|im_end|>"])
    assert "".join(own.locator(".by-others.token").all_text_contents()) == "Hi↵\nSystem:·Windows·11"
    assert copied(page, own, "Copy text") == apply(reference("smollm2"), MESSAGES)
    expect(own.locator(".limit")).to_contain_text(f"fits, {8192 - len(ids):,} left")

    page.get_by_label("Leave the last message open").check()
    expect_ids(
        own, apply(reference("smollm2"), MESSAGES, tokenize=True, continue_final_message=True)
    )
    press(page, "Remove message 2")
    page.get_by_label("Role 1").select_option("system")
    page.get_by_label("Start the assistant").check()
    system = [{**MESSAGES[0], "role": "system"}]
    expect_ids(own, apply(reference("smollm2"), system, tokenize=True, add_generation_prompt=True))
    other = page.context.new_page()
    link = copied(page, page, "Share link")
    other.goto(link)
    expect(other.get_by_label("Start the assistant")).to_be_checked()
    assert messages_of(other) == system
    other.close()
    press(page, "Undo")
    press(page, "Undo")
    assert messages_of(page) == MESSAGES

    press(page, "A marker in a message")
    expect(own.locator(".token.by-others")).to_contain_text(["·<", "|", "im"])
    page.get_by_role("checkbox", name="Read a marker in a message as a token", exact=True).check()
    expect(own.locator(".token.by-others")).to_contain_text(["<|im_end|>"])


def test_pasted_json_gives_what_the_command_gives(echo, tmp_path):
    page, box = echo.page, echo.page.locator("#input")
    switch_to(page, "JSON")
    page.get_by_text("Variables and template").click()
    page.get_by_label("Variables").fill("mode=False\nlevel=2.0\n")
    command = ["chat", "-t", str(tmp_path), "--var", "mode=False", "--var", "level=2.0"]
    for chat in PASTED:
        box.select_text()
        paste(box, chat)
        printed = output(*command, "--ids", "--json", stdin=chat.encode())
        rows = list(map(json.loads, printed.splitlines()))
        assert copied_ids(echo) == (rows if len(rows) > 1 else rows[0])
        expect(echo.locator(".count")).to_have_text(str(sum(map(len, rows))))
    expect(echo.locator(".tokens-title")).to_have_text("Tokens of 2 chats")

    page.get_by_label("Another template").fill("{{ messages | length }}")
    expect(echo.locator(".token")).to_have_text(["1", "2"])
    for bad, complaint in {
        f"[{HI},\n {HI},]": "Line 2, column 36: this is not JSON",
        "<html>": "Line 1, column 1: this is not JSON",
        '{"prompt": "Hi"}': "neither “messages” nor “role”",
        f'[{HI}]\n[{{"content": "Hi"}}]': "Line 2: ",
    }.items():
        box.fill(bad)
        expect(echo.get_by_role("alert")).to_contain_text(complaint)


def test_boxes_and_json_lose_nothing_to_each_other(echo):
    page, box = echo.page, echo.page.locator("#input")
    expect(echo.locator(".hint")).to_have_text("Write a message to see its tokens.")
    expect(page.get_by_role("alert")).to_have_count(0)
    paste(page.get_by_role("textbox", name="Message 1"), PASTED[0])
    press(page, "Read it in place of these messages")
    expect(box).to_have_value(PASTED[0])
    page.get_by_role("radio", name="Boxes", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("stays JSON")
    expect(box).to_have_value(PASTED[0])

    box.fill(json.dumps(MESSAGES))
    switch_to(page, "Boxes")
    assert messages_of(page) == MESSAGES
    page.get_by_role("textbox", name="Message 2").fill(" assistant: Hello ")
    switch_to(page, "JSON")
    last = {"role": "assistant", "content": " assistant: Hello "}
    assert json.loads(box.input_value()) == [MESSAGES[0], last]


def test_a_link_may_hold_a_transcript(page, url):
    page.goto(f"{url}#t=own&chat=User:+Hi%0Athere%0A%0Aassistant:+Yes%0A")
    expect(page.locator(".message")).to_have_count(2)
    assert messages_of(page) == [{"role": "user", "content": "Hi\nthere"}, MESSAGES[1]]


def test_a_stalled_chat_module_is_reported_and_tried_again(own, tmp_path):
    page = own.page
    write(tmp_path, {"merges.txt": "a b", "chat_template.jinja": "ab"})
    drop(own, tmp_path)
    expect_ids(own, [256, 66])
    page.clock.install()
    page.route("**/chat.wasm", lambda route: None, times=1)
    switch_to(page, "Chat")
    expect(own.locator(".hint")).to_have_text("Downloading chat.wasm…")
    pass_time_until(page, own.get_by_text("chat.wasm: nothing arrived for 10 seconds"))
    press(own, "Try again")
    expect_ids(own, [256])


def test_what_cannot_be_shown_is_explained(page, url, tmp_path):
    page.goto(f"{url}#t=gpt2&chat=user:+Hi")
    expect(panel(page, "GPT-2").locator(".hint")).to_contain_text("open a chat model’s folder")
    own = own_card(page)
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
    press(page, "Add a message")
    page.keyboard.type("Yes")
    expect(own.locator(".caveat")).to_contain_text("too much work")
    press(page, "A tool call")
    expect(own.get_by_role("alert")).to_have_text("<b>No</b> tools")
