"""Links, reloads and Back, with models that a link cannot hold."""

import pytest

from helpers.demo_page import (
    chip,
    compare,
    copied,
    drop,
    expect,
    expect_ids,
    expect_own_models,
    option,
    own_card,
    panel,
    pick,
    switch_to,
    write,
)
from helpers.paths import ROOT

pytestmark = pytest.mark.slow

UNIGRAM = ROOT / "tests/identical/files/unigram.model"


@pytest.fixture
def cat():
    """The ids of "cat" in XLM-R's family, which moves the pieces up by one."""
    reference = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=str(UNIGRAM))
    return [id_ + 1 for id_ in reference.encode("cat")]


def test_a_link_and_a_reload_ask_for_the_files_and_keep_their_family(own, cat):
    tab = own.page
    tab.locator("#input").fill("cat")
    drop(own, UNIGRAM)
    option(own, "SentencePiece family").select_option("xlm_roberta")
    expect_ids(own, cat)
    other = own_card(tab.context.new_page())
    link = copied(tab, tab, "Share link")
    other.page.goto(link)
    tab.locator("#input").fill("cat")
    tab.reload()
    for card, button in [(own, "Open files"), (other, "Open its files")]:
        expect(card.locator(".hint")).to_contain_text("Open unigram.model")
        pick(card, button, UNIGRAM)
        expect_ids(card, cat)
        expect(card.locator(".notes li")).to_have_count(0)
        expect_own_models(card.page, ["unigram.model"])


def test_a_link_names_its_models_and_knows_a_stand_in(own, tmp_path):
    tab, ids = own.page, {"one": [256, 66], "two": [64, 256]}
    write(tmp_path, {"one/merges.txt": "a b", "two/merges.txt": "b c", "three/merges.txt": "x y"})
    compare(tab)
    chip(tab, "CLIP").uncheck()
    for name in ids:
        drop(own, tmp_path / name)
        expect_ids(panel(tab, name), ids[name])
    link = copied(tab, tab, "Share link")
    rows = tab.locator("#comparison tbody th")

    # The models that are still open are used.
    tab.goto(f"{tab.url.partition('#')[0]}#t=clip")
    tab.goto(link)
    expect_ids(panel(tab, "two"), ids["two"])
    expect_own_models(tab, ["one", "two"])

    tab.reload()
    expect(rows).to_have_text(["GPT-2", "one", "two"])
    expect(tab.locator("#comparison .why")).to_contain_text(["Not open", "Not open"])
    # It is known by its content, under another name and out of turn.
    drop(own, (tmp_path / "two").rename(tmp_path / "renamed"))
    expect_ids(panel(tab, "two"), ids["two"])
    # Its file has the same name as that of the model in the link.
    pick(own, "Open its folder", tmp_path / "three")
    expect(panel(tab, "three").locator(".notes")).to_contain_text("was read with one (merges.txt)")
    expect(rows).to_have_text(["GPT-2", "threein place of one", "two"])
    drop(own, tmp_path / "one")
    expect(rows).to_have_text(["GPT-2", "three", "two", "one"])


@pytest.mark.parametrize(("view", "beside"), [("own", []), ("compare", ["CLIP", "GPT-2"])])
def test_a_link_that_has_only_the_names_of_files(page, url, cat, view, beside):
    page.goto(
        f"{url}#t={view}&file=unigram+(1).model&family=xlm_roberta&pattern=unheard-of&text=cat"
    )
    expect(page.locator(".panel h2")).to_have_text([*beside, "Your files"])
    pick(own_card(page), "Open files", UNIGRAM)
    expect_ids(own_card(page), cat)
    expect(page.locator(".notes li")).to_have_count(0)


def test_back_and_forward_after_a_link(page, url):
    page.goto(url)
    box = page.locator("#input")
    chip(page, "GPT-2").check()
    box.fill("Hello")
    page.goto(f"{url}#t=clip&ids=320")
    expect(panel(page, "CLIP").locator(".decoded p")).to_have_text("a")
    box.fill("320 2368")
    page.go_back()
    expect(box).to_have_value("Hello")
    expect_ids(panel(page, "GPT-2"), [15496])
    page.go_forward()
    expect(panel(page, "CLIP").locator(".decoded p")).to_have_text("a cat")
    switch_to(page, "Encode")
    box.fill("other")
    page.reload()
    expect(box).to_have_value("other")
    page.go_back()
    expect_ids(panel(page, "GPT-2"), [15496])
