"""Compare's table. Bare merges number the bytes from "!", then each merge."""

import pytest

from helpers.demo_page import chip, compare, drop, expect, own_card, panel, switch_to, write

pytestmark = pytest.mark.slow

TEMPLATE = "{% for m in messages %}{{ m.content }}{{ END }}{% endfor %}"


def expect_table(page, rows):
    cells = [cell for row in rows for cell in row]
    expect(page.locator("#comparison tbody :is(th, td)")).to_have_text(cells)


def open_models(page, folder):
    """Each has one token for "ab". The first reads 8 ids, and ends each message with one."""
    files = {
        "short/merges.txt": "a b",
        "short/tokenizer_config.json": '{"model_max_length": 8}',
        "short/chat_template.jinja": TEMPLATE.replace("{{ END }}", "!"),
        "endless/merges.txt": "a b\nab c",
        "endless/chat_template.jinja": TEMPLATE,
    }
    write(folder, files)
    for name in ["short", "endless"]:
        drop(own_card(page), folder / name)
        expect(panel(page, name).locator(".count")).to_be_visible()


def test_one_table_has_the_chosen_models(page, url, tmp_path, tiktoken, plain_clip):
    text = "abc abc abc"
    assert len(tiktoken.encode(text)) == 5 and len(plain_clip.encode(text)) == 3
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{url}#t=compare&text={text}")
    open_models(page, tmp_path)
    clip = ["CLIP", "3", "3.67", "6% of 77"]
    gpt2 = ["GPT-2", "5", "2.20", "<1% of 1,024"]
    short, endless = ["short", "8", "1.38", "100% of 8"], ["endless", "5", "2.20", "—"]
    expect_table(page, [clip, gpt2, short, endless])
    bars = page.locator("#comparison progress")
    assert bars.evaluate_all("all => all.map((bar) => bar.position)") == [3 / 8, 5 / 8, 1, 5 / 8]
    expect(panel(page, "short").locator(".limit")).to_contain_text("just fits")

    for name in ["CLIP", "GPT-2"]:
        chip(page, name).uncheck()
    expect_table(page, [short, endless])
    expect(page.locator(".panel h2")).to_have_text(["short", "endless"])
    # The cards' warnings and lists of options come after their counts.
    page.evaluate("scrollTo(0, 0)")
    for part in [page.locator("#comparison"), *page.locator(".count").all()]:
        expect(part).to_be_in_viewport(ratio=1)
    page.locator("#input").fill(f"{text}!")
    expect(page.locator("#comparison .over")).to_have_text("113% of 8")


def test_a_chat_is_compared_on_a_phone(page, url, tmp_path):
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(f"{url}#t=gpt2&chat=user:+abc%0Aassistant:+ab")
    open_models(page, tmp_path)
    compare(page)
    none = "This tokenizer has no chat template"
    rows = [["short", "5", "1.40", "62% of 8"], ["endless", "2", "2.50", "—"]]
    expect_table(page, [["CLIP", none], ["GPT-2", none], *rows])
    expect(page.locator("#glances p")).to_contain_text(["short 5 tokens", "endless 2 tokens"])
    expect(panel(page, "short").locator(".limit")).to_contain_text("fits, 3 left")
    expect(page.get_by_role("alert")).to_have_count(0)
    table = page.locator("#comparison")
    assert table.bounding_box()["y"] < panel(page, "short").bounding_box()["y"]
    for mode in ["Chat", "Encode"]:
        switch_to(page, mode)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert table.evaluate("card => card.scrollWidth <= card.clientWidth")
