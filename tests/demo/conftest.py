import pytest

from helpers.demo_page import own_card
from helpers.demo_server import demo
from helpers.runtimes import chromium


@pytest.fixture(scope="module")
def url():
    with demo() as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, url):
    """A blank tab. An uncaught error, a breach of the policy or an outside request fails."""
    faults, requests = [], []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: requests.append(request.url))
        yield context.new_page()
    assert not faults
    assert all(request.startswith(url.removesuffix("web-demo/")) for request in requests)


@pytest.fixture
def own(page, url):
    page.goto(f"{url}#t=gpt2&text=abc")
    return own_card(page)
