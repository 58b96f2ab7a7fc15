"""`import { load } from "isotok"` in users' tools, none of which is configured for it."""

import contextlib
import json
import os
import re
import socket
import subprocess
import urllib.parse
import urllib.request

import pytest

from helpers.js_tools import QUIET, TOOLS, run, users_tool
from helpers.npm_package import Downloads, tool
from helpers.runtimes import program, serve

pytestmark = pytest.mark.slow

TEXT = "A photo of a café 🦜"
# From tiktoken's o200k_base.
IDS = [32, 8767, 328, 261, 30469, 9552, 99, 250]
# The 256 bytes come first, so the one merge of model/merges.txt makes the id 256.
REPORT = {"ids": IDS, "chat": IDS, "fromFolder": [256]}
MOST_DOWNLOAD = 1_500_000


@contextlib.contextmanager
def server(*command, cwd):
    """The URL of a tool's server, which takes `--port`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program("node"), *command, "--port", str(port)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=cwd, env={**os.environ, **QUIET}, **pipes) as process:
        try:
            assert any("ready in" in line.lower() or "➜" in line for line in process.stdout)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def check_page(browser, app, url, has_worker=True):
    """Returns the bytes that the page has downloaded for its first ids."""
    with browser.new_context() as context:
        downloads = Downloads(context, app)
        page = context.new_page()
        page.goto(url)
        page.wait_for_function("'encode' in globalThis")
        assert downloads.assets() == set()
        assert page.evaluate("text => encode(text)", TEXT) == IDS
        assert downloads.assets() == {"isotok", "o200k"}
        size = downloads.gzipped_size()
        assert page.evaluate("text => chat(text)", TEXT) == IDS
        assert downloads.assets() == {"isotok", "o200k", "chat"}
        if has_worker:
            assert page.evaluate("text => inWorker(text)", TEXT) == IDS
            assert downloads.assets() == {"isotok", "o200k", "chat"}
    return size


def check_built_page(browser, app, has_worker=True):
    (app / "dist/index.html").write_text((app / "index.html").read_text())
    with serve(app / "dist") as url:
        assert check_page(browser, app, url, has_worker) <= MOST_DOWNLOAD


def check_server(*command, cwd):
    printed, warnings = run(*command, TEXT, cwd=cwd)
    assert (json.loads(printed), warnings) == (REPORT, "")


@pytest.fixture(params=["7", "8"])
def vite(request):
    return users_tool("vite-7/bin/vite.js") if request.param == "7" else tool("vite/bin/vite.js")


def test_vite_build(browser, app, vite):
    _, warnings = run(program("node"), vite, "build", cwd=app)
    assert warnings == ""
    with serve(app / "dist") as url:
        assert check_page(browser, app, url) <= MOST_DOWNLOAD


def test_vite_development_server(browser, app, vite):
    with server(vite, "dev", "--host", "127.0.0.1", cwd=app) as url:
        check_page(browser, app, url)


# Next 15 bundles with webpack, and Next 16 with Turbopack.
@pytest.mark.parametrize("workspace", ["next-15", "."], ids=["15", "16"])
def test_next(browser, make_app, workspace):
    app, next_ = make_app(workspace), TOOLS / workspace / "node_modules/next/dist/bin/next"
    printed = "".join(run(program("node"), next_, "build", cwd=app))
    assert "node_modules/isotok" not in printed
    with server(next_, "start", "--hostname", "127.0.0.1", cwd=app) as url:
        with urllib.request.urlopen(f"{url}/ids?text={urllib.parse.quote(TEXT)}") as answer:
            assert json.load(answer) == REPORT
        check_page(browser, app, url, has_worker=False)


def esbuild(app, *options):
    _, warnings = run(tool(".bin/esbuild"), "--bundle", "--log-level=warning", *options, cwd=app)
    assert warnings == ""


@pytest.mark.parametrize(("form", "bundle"), [("esm", "out.mjs"), ("cjs", "out.cjs")])
def test_esbuild_for_node(app, form, bundle):
    esbuild(app, "server.js", "--platform=node", f"--format={form}", f"--outfile={bundle}")
    (app / "node_modules").rename(app / "gone")
    check_server(program("node"), bundle, cwd=app)


def test_esbuild_for_a_page(browser, app):
    esbuild(app, "main.js", "worker.js", "--format=esm", "--splitting", "--outdir=dist")
    check_built_page(browser, app)


def webpack(app, entry, target):
    script = """
        const [entry, target] = process.argv.slice(1);
        require("webpack")({ entry, target, mode: "production" }, (error, stats) => {
          const { errors, warnings } = stats.toJson();
          console.log(JSON.stringify([...errors, ...warnings].map(({ message }) => message)));
        });
    """
    printed, _ = run(program("node"), "-e", script, entry, target, cwd=app)
    # The assets are larger than the chunks that webpack likes.
    assert [it for it in json.loads(printed) if not it.startswith("asset size limit")] == []


def test_webpack_for_a_page(browser, app):
    webpack(app, "./main.js", "web")
    check_built_page(browser, app)


def test_webpack_for_node(app):
    webpack(app, "./server.js", "node")
    (app / "dist/package.json").write_text('{"type": "commonjs"}')
    (app / "node_modules").rename(app / "gone")
    check_server(program("node"), "dist/main.js", cwd=app)


@pytest.mark.parametrize("environment", ["node", "jsdom"])
@pytest.mark.parametrize("form", ["commonjs", "module"])
def test_jest(app, environment, form):
    (app / "package.json").write_text(json.dumps({"type": form}))
    flags = ["--experimental-vm-modules"] if form == "module" else []
    if form == "module":
        test = app / "jest.test.js"
        test.write_text(
            re.sub(r"const (.*) = require\((.*)\)", r"import \1 from \2", test.read_text())
        )
    options = [f"--env={environment}", f"--cacheDirectory={app / 'cache'}"]
    expected = json.dumps({"text": TEXT, "ids": IDS})
    jest = users_tool("jest/bin/jest.js")
    _, report = run(program("node"), *flags, jest, *options, cwd=app, EXPECTED=expected)
    assert "3 passed, 3 total" in report


def test_bun(app):
    check_server(users_tool("@oven/bun-*/bin/bun"), "--no-install", "server.js", cwd=app)


def test_deno(app):
    deno = users_tool("@deno/*/deno")
    # A shipped vocabulary needs no permission.
    (app / "ids.js").write_text(
        'console.log(`[${await (await import("./job.js")).encode(Deno.args[0])}]`)'
    )
    assert json.loads(run(deno, "run", "ids.js", TEXT, cwd=app)[0]) == IDS
    check_server(deno, "run", "--allow-read=model", "server.js", cwd=app)
