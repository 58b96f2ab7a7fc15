"""Node, browsers and a loopback server, for tests. What is missing skips the test."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from helpers.paths import ROOT

# Nothing runs in the background, and what might anyway can find no host.
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.max_script_run_time": 0,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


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


def in_node(body):
    """What an async function returns that has the package's `load` and `fromPretrained`."""
    script = f"""
        import {{ fromPretrained, load }} from "{(ROOT / "js/src/index.js").as_uri()}";
        console.log(JSON.stringify((await (async () => {{ {body} }})()) ?? null));"""
    return json.loads(node("--input-type=module", stdin=script))


@contextlib.contextmanager
def chromium():
    """A Playwright browser."""
    playwright = pytest.importorskip("playwright.sync_api")
    path = program("chromium-headless-shell", "chromium", "chromium-browser")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=["--disable-quic"])
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def firefox(url):
    """Firefox's process, showing a page. Playwright cannot drive a stock Firefox."""
    path = program("firefox-esr", "firefox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        preferences = FIREFOX_PREFERENCES.items()
        lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences]
        Path(profile, "user.js").write_text("".join(lines))
        command = [path, "--headless", "--no-remote", "--profile", profile, url]
        with subprocess.Popen(command, env={**os.environ, "HOME": profile}) as process:
            try:
                yield process
            finally:
                process.kill()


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
