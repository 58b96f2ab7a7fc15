"""What a user does on the page, in Playwright's terms."""

import pytest


def expect(subject):
    """Playwright's, imported late so that the server's tests run without it."""
    check = pytest.importorskip("playwright.sync_api").expect
    check.set_options(timeout=30_000)
    return check(subject)


def panel(page, name):
    return page.get_by_role("region", name=name)


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def expect_ids(scope, ids, selector=".id"):
    expect(scope.locator(selector)).to_have_text([str(id_) for id_ in ids])


def copied(page, scope, button):
    page.evaluate("navigator.clipboard.writeText('')")
    # The notice of an earlier copy would pass for this one's.
    page.get_by_role("status").evaluate("notice => notice.replaceChildren()")
    press(scope, button)
    expect(page.get_by_role("status")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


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
