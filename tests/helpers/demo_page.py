"""What a user does on the page, in Playwright's terms."""

import json
import time

import pytest


def expect(subject):
    """Playwright's, imported late so that the server's tests run without it."""
    check = pytest.importorskip("playwright.sync_api").expect
    check.set_options(timeout=30_000)
    return check(subject)


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def own_card(page):
    """The card in view, if it is that of a model of the user's."""
    return page.locator(".panel", has=page.locator(".close:visible"))


def chip(page, name):
    return page.locator("#models").get_by_label(name, exact=True)


def expect_own_models(page, names):
    expect(page.locator("#models label")).to_have_text(["CLIP", "GPT-2", "GPT-4", "GPT-4o", *names])


def compare(page):
    page.get_by_role("checkbox", name="Compare").check()


def switch_to(page, mode):
    page.get_by_role("radio", name=mode, exact=True).check()


def failure(page):
    """Why a model was not opened."""
    return page.locator("#attempts").get_by_role("alert")


def option(card, name):
    """One of the controls that a card folds away."""
    expect(card.locator("details")).to_be_visible()
    card.locator("details").evaluate("details => details.open = true")
    return card.get_by_label(name)


def paste(box, text):
    box.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    box.press("ControlOrMeta+v")


def pass_time_until(page, locator):
    """Runs the page's installed clock ahead, through a wait that may not have begun yet."""
    deadline = time.monotonic() + 60
    while not locator.count():
        assert time.monotonic() < deadline, locator
        page.clock.run_for(4000)
        page.wait_for_timeout(50)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def expect_ids(scope, ids, selector=".id"):
    expect(scope.locator(selector)).to_have_text([str(id_) for id_ in ids])


def copied(page, scope, button):
    page.evaluate("navigator.clipboard.writeText('')")
    # The notice of an earlier copy would pass for this one's.
    page.get_by_role("status").evaluate("notice => notice.replaceChildren()")
    press(scope, button)
    expect(page.get_by_role("status")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def copied_ids(card):
    return json.loads(copied(card.page, card, "Copy ids"))


def pick(own, button, paths):
    with own.page.expect_file_chooser() as chooser:
        press(own.page, button)
    chooser.value.set_files(paths)


def drop(own, *paths):
    """As the desktop does it, so that a folder is a folder."""
    session = own.page.context.new_cdp_session(own.page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [folder / name for name in files]


def hub_snapshot(folder, files):
    """Lays files out as the hub's cache does, and returns the folder of links to them."""
    snapshot = folder / "snapshots/0123abc"
    snapshot.mkdir(parents=True)
    for number, (name, text) in enumerate(files.items()):
        write(folder, {f"blobs/{number}": text})
        (snapshot / name).symlink_to(f"../../blobs/{number}")
    return snapshot
