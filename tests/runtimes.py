"""Node, browsers and a loopback server, for tests. What is missing skips the test."""

import contextlib
import functools
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import ROOT


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    return pytest.skip(f"needs {names[0]} on the PATH")


def node(*arguments, cwd=ROOT, stdin=None):
    """What Node prints."""
    command = [program("node"), *map(str, arguments)]
    result = subprocess.run(
        command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextlib.contextmanager
def chromium():
    """A Playwright browser."""
    playwright = pytest.importorskip("playwright.sync_api")
    path = program("chromium", "chromium-browser")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=["--disable-quic"])
        with contextlib.closing(browser):
            yield browser


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(folder, handler=QuietHandler):
    """The URL of a folder, without a final slash."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(handler, directory=str(folder))
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
