"""The npm package: its own tests, and its tarball wherever users run it."""

import contextlib
import json
import re
import shutil
import subprocess

import pytest

import isotok
from helpers.marks import marked
from helpers.outside import shared
from helpers.paths import ROOT
from helpers.runtimes import chromium, node, program, serve

JS = ROOT / "js"
TEXT = "A photo of a café 🦜"
PLACES = ["inPage", "inWorker"]


def tool(script):
    path = ROOT / "node_modules" / script
    if not path.exists():
        pytest.skip("needs the development tools: npm ci")
    return path


def npm(*arguments, cwd):
    command = [program("npm"), "--offline", "--no-audit", "--no-fund", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A user's project, with the tarball of a fresh clone installed."""
    clone, app = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("app")
    made = shutil.ignore_patterns("assets", "licenses", ".partial-*", "__pycache__", "*.tgz")
    for folder in ("js", "python", "docs", "licenses"):
        shutil.copytree(ROOT / folder, clone / folder, ignore=made)
    for name in ("LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, clone)
    npm("pack", cwd=clone / "js")
    shutil.copytree(JS / "test/app", app, dirs_exist_ok=True)
    (app / "package.json").write_text('{"type": "module"}')
    npm("install", clone / f"js/isotok-{isotok.__version__}.tgz", cwd=app)
    return app


@pytest.fixture(scope="module")
def unbundled(app):
    """The URL of the app without a build step."""
    (app / "plain").mkdir()
    for name in ("index.html", "main.js", "worker.js"):
        source = (app / name).read_text()
        entry = '"../node_modules/isotok/src/index.js"'
        (app / "plain" / name).write_text(source.replace('"isotok"', entry))
    with serve(app) as url:
        yield f"{url}/plain/"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextlib.contextmanager
def vite(app, *arguments):
    """The URL of one of Vite's servers."""
    command = [program("node"), tool("vite/bin/vite.js"), *arguments, "--host", "127.0.0.1"]
    with subprocess.Popen(
        [*command, "--port", "0"], cwd=app, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            lines = (re.sub(r"\x1b\[\d+m", "", line) for line in server.stdout)
            yield next(line.split()[-1] for line in lines if "http://127.0.0.1" in line)
        finally:
            server.terminate()


def check_app(browser, url, place, plain_clip):
    with browser.new_context() as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.goto(url)
        assert page.evaluate(f"text => {place}('clip', text)", TEXT) == plain_clip.encode(TEXT)
    assert re.findall(r"/(clip|gpt2)[^/ ]*\.bin", " ".join(requests)) == ["clip"]


NODE_SUITES = sorted(JS.glob("test/**/*.test.js"))
# It makes and drops thousands of tokenizers.
NODE_SUITES.remove(LIFECYCLE := JS / "test/runtime/lifecycle.test.js")


@pytest.mark.parametrize(
    "path", [*NODE_SUITES, *marked("slow", [LIFECYCLE])], ids=lambda path: path.name
)
def test_node_suite(path):
    node(JS / "prepack.js")
    node("--test", path)


def test_tarball_holds_pythons_bytes_and_the_licences(app):
    package = app / "node_modules/isotok"
    origins = {
        "assets/isotok.wasm": "python/isotok/isotok.wasm",
        "assets/chat.wasm": "python/isotok/chat.wasm",
        "LICENSE": "LICENSE",
        "NOTICE": "NOTICE",
        "licenses/Apache-2.0.txt": "licenses/Apache-2.0.txt",
    }
    for name in ("gpt2", "clip"):
        origins[f"assets/{name}.bin"] = f"python/isotok/vocabularies/{name}.txt.gz"
        origins[f"licenses/{name}.LICENSE"] = f"python/isotok/vocabularies/{name}.LICENSE"
    for name, origin in origins.items():
        assert (package / name).read_bytes() == (ROOT / origin).read_bytes(), name
    assert not (package / "test").exists()
    assert [path.name for path in package.parent.glob("[!.]*")] == ["isotok"]


def test_node_has_pythons_names_and_ids(app, plain_clip):
    script = """
        import * as isotok from "isotok";
        const tok = await isotok.load("clip");
        const members = Object.getOwnPropertyDescriptors(isotok.Tokenizer.prototype);
        const methods = Object.keys(members).filter((at) => members[at].value ?? members[at].get);
        const ids = [...tok.encode(process.argv[1])];
        console.log(JSON.stringify([Object.keys(isotok), methods, ids]));
    """
    names, methods, ids = json.loads(node("--input-type=module", "-e", script, TEXT, cwd=app))
    assert ids == plain_clip.encode(TEXT)
    only_in_python = {"Corpus", "open_corpus", "tokenize_corpus"}
    names = {name.replace("fromPretrained", "from_pretrained") for name in names}
    assert names == set(isotok.__all__) - only_in_python
    in_snake_case = {re.sub("([A-Z])", r"_\1", name).lower() for name in methods}
    public = {name for name in dir(isotok.Tokenizer) if not name.startswith("_")}
    assert in_snake_case - {"constructor", "to_string"} == public - {"encode_chats"}


@pytest.mark.slow
def test_bad_vocabularies_in_node(app):
    script = """
        import { readFileSync } from "node:fs";
        import { load } from "isotok";
        const { cases, controls, probes } = JSON.parse(readFileSync(0));
        const outcomes = {};
        for (const { name, format, files } of [...cases, ...controls]) {
          const paths = files.map((file) => [file, `${process.argv[1]}/${name}/${file}`]);
          const options = format === "tiktoken" ? { pattern: "gpt2" } : {};
          outcomes[name] = await load(new Map(paths), options).then((tok) => {
            for (const probe of probes) tok.decode(tok.encode(probe));
            return "loaded";
          }).catch((error) => error.name);
        }
        // maxRSS would start from the parent's peak.
        const status = readFileSync("/proc/self/status", "utf8");
        console.log(JSON.stringify([outcomes, parseInt(status.split("VmHWM:")[1])]));
    """
    folder = shared("bad-vocabularies")
    text = (folder / "manifest.json").read_text()
    printed = node("--input-type=module", "-e", script, folder, cwd=app, stdin=text)
    (outcomes, peak_kib), manifest = json.loads(printed), json.loads(text)
    refused = {"VocabularyError", "LimitError"}
    for case in manifest["cases"]:
        allowed = refused if case["must"] == "refuse" else {"loaded", *refused}
        assert outcomes[case["name"]] in allowed, case["name"]
    for control in manifest["controls"]:
        assert outcomes[control["name"]] == "loaded", control["name"]
    assert peak_kib < 1 << 20


def test_declarations_are_current():
    tool("typescript")
    node(JS / "declare.js", "--check")


@pytest.mark.slow
@pytest.mark.parametrize("module", ["nodenext", "preserve"])
def test_typescript_user_compiles(app, module):
    options = ["--strict", "--noEmit", "--target", "es2022", "--module", module]
    node(tool("typescript/bin/tsc"), *options, "consumer.ts", cwd=app)


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_without_a_bundler(browser, unbundled, place, plain_clip):
    check_app(browser, unbundled, place, plain_clip)


@pytest.mark.slow
def test_vite_production_build(browser, app, plain_clip):
    command = [program("node"), tool("vite/bin/vite.js"), "build", "--logLevel", "warn"]
    built = subprocess.run(command, cwd=app, capture_output=True, text=True, timeout=300)
    assert (built.returncode, built.stdout + built.stderr) == (0, "")
    with vite(app, "preview") as url:
        for place in PLACES:
            check_app(browser, url, place, plain_clip)


@pytest.mark.slow
def test_vite_development_server(browser, app, plain_clip):
    with vite(app, "dev") as url:
        for place in PLACES:
            check_app(browser, url, place, plain_clip)


def bundle(app, *options):
    command = [tool(".bin/esbuild"), "given.js", "--bundle", "--log-level=error", *options]
    subprocess.run(command, cwd=app, check=True, timeout=300)


def check_report(printed, plain_clip):
    report = json.loads(re.search("{.*}", printed)[0])
    assert report["ids"] == plain_clip.encode(TEXT)
    for refusal, name in zip(report["refusals"], ["isotok.wasm", "gpt2.bin"], strict=True):
        assert refusal.startswith("IsotokError") and name in refusal


@pytest.mark.slow
def test_commonjs_bundle(app, plain_clip):
    loaders = ["--loader:.wasm=binary", "--loader:.bin=binary"]
    bundle(
        app, "--format=cjs", "--platform=node", "--target=node20", *loaders, "--outfile=given.cjs"
    )
    script = "require('./given.cjs').report(process.argv[1]).then(console.log)"
    check_report(node("-e", script, TEXT, cwd=app), plain_clip)


# Later dates give a Worker an `import.meta.url`, at which there are no files.
@pytest.mark.slow
@pytest.mark.parametrize("date", ["2025-01-01", "2026-12-01"])
def test_workerd(app, plain_clip, date):
    loaders = ["--loader:.wasm=copy", "--loader:.bin=copy", "--asset-names=[name]"]
    bundle(app, "--format=esm", *loaders, "--outdir=worker")
    (app / "worker/config.capnp").write_text(
        f"""
        using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (services = [(name = "main", worker = (
            modules = [
                (name = "given.js", esModule = embed "given.js"),
                (name = "isotok.wasm", wasm = embed "isotok.wasm"),
                (name = "clip.bin", data = embed "clip.bin"),
            ],
            bindings = [(name = "TEXT", text = "{TEXT}")],
            compatibilityDate = "{date}",
        ))]);
    """,
        "utf-8",
    )
    command = [tool(".bin/workerd"), "test", "worker/config.capnp"]
    result = subprocess.run(command, cwd=app, capture_output=True, encoding="utf-8", timeout=300)
    assert result.returncode == 0, result.stderr
    check_report(result.stdout, plain_clip)


@pytest.mark.slow
def test_missing_vocabulary_can_be_fetched_again(browser, unbundled, plain_clip):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/clip.bin", lambda route: route.fulfill(status=404), times=1)
        page.goto(unbundled)
        attempt = "text => inPage('clip', text).catch(String)"
        assert re.fullmatch(r"IsotokError: .*/clip\.bin .* 404", page.evaluate(attempt, TEXT))
        assert page.evaluate(attempt, TEXT) == plain_clip.encode(TEXT)


@pytest.mark.slow
def test_page_drops_2000_tokenizers(browser, unbundled):
    """Chromium has addresses for only about 125 instances at once."""
    script = """async () => {
        const { load } = await import("../node_modules/isotok/src/index.js");
        const merges = new Blob(["#version: 0.2\\na b"]).stream();
        const zipped = new Response(merges.pipeThrough(new CompressionStream("gzip")));
        const files = { "merges.txt.gz": await zipped.arrayBuffer() };
        let total = 0;
        for (let round = 0; round < 2000; round++) total += (await load(files)).count("ab");
        return total;
    }"""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(unbundled)
        assert page.evaluate(script) == 2000
