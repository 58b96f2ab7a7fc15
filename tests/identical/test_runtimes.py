"""One table of cases, run in wasmtime, Node, Chromium and Firefox. See README.md."""

import contextlib
import gzip
import hashlib
import json
import os
import queue
import shutil
import subprocess
import sys

import pytest

from helpers import runtimes
from helpers.marks import marked
from helpers.outside import is_available, shared, shared_rows
from helpers.paths import ROOT
from identical.table import TABLE, as_bytes, outside_files

RUNNERS = ROOT / "tests/identical"
MODULE = (ROOT / "python/isotok/isotok.wasm").read_bytes()
DIGEST = hashlib.sha256(MODULE).hexdigest()
CHAT_DIGEST = hashlib.sha256((ROOT / "python/isotok/chat.wasm").read_bytes()).hexdigest()
LINES = TABLE.read_bytes().splitlines()
KEYS = {"name", "source", "load", "method", "args", "options", "then", "expect", "reasoning"}
ERROR_KEYS = {"error", "says", "own_wording"}


def store_bytes(value, folder):
    """Move all bytes into files, so that each runner has one way to get them."""
    if (data := as_bytes(value)) is not None:
        name = hashlib.sha256(data).hexdigest()
        (folder / name).write_bytes(data)
        return {"$bytes": name}
    if isinstance(value, dict):
        return {key: store_bytes(item, folder) for key, item in value.items()}
    return [store_bytes(item, folder) for item in value] if isinstance(value, list) else value


def lay_out(cases, folder):
    shutil.copytree(RUNNERS, folder, dirs_exist_ok=True)
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "cases.json").write_text(json.dumps(store_bytes(cases, folder)))
    return folder


def add_package(folder):
    """The npm package, completed by its own script in a copy of the repository."""
    for name in ("js", "python", "licenses", "docs"):
        ignore = shutil.ignore_patterns("assets", "node_modules", "__pycache__")
        shutil.copytree(ROOT / name, folder / name, ignore=ignore)
    for name in ("LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, folder)
    runtimes.node(folder / "js/prepack.js", cwd=folder)


def in_wasmtime(folder):
    # With an empty cache, the module is compiled from its bytes.
    env = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
    command = [sys.executable, folder / "run.py", folder]
    return json.loads(subprocess.check_output(command, env=env, timeout=300))


def in_node(folder):
    add_package(folder)
    return json.loads(runtimes.node(folder / "node.js"))


def in_browser(folder, show):
    add_package(folder)
    reports = queue.Queue()

    class Handler(runtimes.QuietHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(204)
            self.end_headers()
            reports.put(json.loads(body))

    with runtimes.serve(folder, Handler) as url, show(f"{url}/index.html"):
        report = reports.get(timeout=180)
    assert "crash" not in report, report["crash"]
    return report


def in_chromium(folder):
    @contextlib.contextmanager
    def show(url):
        with runtimes.chromium() as browser:
            browser.new_page().goto(url, wait_until="commit")
            yield

    return in_browser(folder, show)


def in_firefox(folder):
    return in_browser(folder, runtimes.firefox)


def assert_none(faults):
    if faults:
        pytest.fail("\n".join([f"{len(faults)} cases fail:", *faults[:50]]), pytrace=False)


def assert_as_expected(cases, report):
    assert_none(
        [
            f"{case['name']}: {outcome!a:.300}, not {case.get('error', case.get('expect'))!a:.300}"
            for case, outcome in zip(cases, report["outcomes"], strict=True)
            if outcome.get("error") != case.get("error")
            or case.get("says", "") not in outcome.get("message", "")
            or ("expect" in case and outcome != {"value": case["expect"]})
        ]
    )


def compared(case, outcome):
    # As JSON, because Python holds True and 1 equal.
    return json.dumps(outcome.get("error") if case.get("own_wording") else outcome, sort_keys=True)


@pytest.fixture(scope="module")
def cases():
    """Those whose outside files can be had."""
    lines = filter(None, LINES)
    return [json.loads(line) for line in lines if all(map(is_available, outside_files(line)))]


@pytest.fixture(scope="module")
def wasmtime_report(cases, tmp_path_factory):
    return in_wasmtime(lay_out(cases, tmp_path_factory.mktemp("wasmtime")))


def test_table_is_well_formed(cases):
    assert len({case["name"] for case in cases}) == len(cases)
    for case in cases:
        assert case.keys() <= (KEYS | ERROR_KEYS if "error" in case else KEYS), case["name"]


def test_no_row_is_left_out(cases):
    for name in outside_files(TABLE.read_bytes()):
        shared(name)
    assert len(cases) == sum(map(bool, LINES))


def test_wasmtime_gives_what_the_table_expects(cases, wasmtime_report):
    assert wasmtime_report["modules"] == sorted([DIGEST, CHAT_DIGEST])
    assert_as_expected(cases, wasmtime_report)


@pytest.mark.parametrize("run", [in_node, *marked("slow", [in_chromium, in_firefox])])
def test_identical_to_wasmtime(run, cases, wasmtime_report, tmp_path):
    report = run(lay_out(cases, tmp_path))
    assert report["modules"] == wasmtime_report["modules"]
    rows = zip(cases, report["outcomes"], wasmtime_report["outcomes"], strict=True)
    assert_none(
        [
            f"{case['name']}: {outcome!a:.300}, but in wasmtime {python!a:.300}"
            for case, outcome, python in rows
            if compared(case, outcome) != compared(case, python)
        ]
    )


@pytest.mark.slow
def test_captions_in_chromium(tmp_path):
    call = {"source": "clip", "method": "encode", "options": {"parse_special": True}}
    cases = [
        {"name": f"caption {number}", **call, "args": [row["text"]], "expect": row["clip_ids"]}
        for number, row in enumerate(shared_rows("corpora/captions.jsonl.xz"))
    ]
    assert len(cases) == 10_000
    report = in_chromium(lay_out(cases, tmp_path))
    assert report["modules"] == [DIGEST]
    assert_as_expected(cases, report)


def test_module_is_under_750_kb_gzipped():
    assert len(gzip.compress(MODULE, compresslevel=6)) < 750_000
