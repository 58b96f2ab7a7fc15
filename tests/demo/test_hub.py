"""The field for a model on the hub. A local server stands in for the hub."""

import pytest

from helpers.demo_page import copied, expect, expect_ids, panel, press, write
from helpers.mock_hub import HubHandler
from helpers.runtimes import serve

pytestmark = pytest.mark.slow

HUB = "https://huggingface.co"


@pytest.fixture
def asked():
    return []


@pytest.fixture
def page(browser, asked, tmp_path):
    # With the merge "a b", "ab" is 256 and "c" is 66.
    write(tmp_path, {"org/model/tokenizer/merges.txt": "a b", "private/model/merges.txt": "a b"})
    with serve(tmp_path, HubHandler) as local:

        def answer(route):
            asked.append(route.request.url)
            route.fulfill(response=route.fetch(url=route.request.url.replace(HUB, local)))

        # As the proxy, the server also keeps any other request from leaving.
        options = {"proxy": {"server": local, "bypass": "127.0.0.1"}}
        permissions = ["clipboard-read", "clipboard-write"]
        with browser.new_context(permissions=permissions, **options) as context:
            context.route(f"{HUB}/**", answer)
            yield context.new_page()


def fetch(page, name):
    page.get_by_label("Model on the hub").fill(name)
    press(page, "Fetch")


def test_a_model_is_fetched_only_on_request(own, page, asked):
    expect(page.locator("#hub")).to_contain_text("contacts the hub at huggingface.co")
    fetch(page, f" {HUB}/org/model/tree/main/tokenizer ")
    expect_ids(own, [256, 66])
    link = copied(page, page, "Share link")
    assert "hub=org%2Fmodel%2Ftokenizer" in link and len(asked) == 2
    page.goto("about:blank")
    page.goto(link)
    expect(own.get_by_role("alert")).to_contain_text("Press Fetch")
    assert len(asked) == 2
    press(page, "Fetch")
    expect_ids(own, [256, 66])


def test_refusals_name_what_the_page_can_do(own, page):
    for name, says in [
        ("private/model", "This page cannot log in"),
        ("org/model", "write org/model/tokenizer"),
        ("no such name", "looks like google-t5/t5-small"),
    ]:
        fetch(page, name)
        expect(panel(page, "Your files").get_by_role("alert")).to_contain_text(says)
