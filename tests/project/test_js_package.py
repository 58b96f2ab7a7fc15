"""The npm package: its own tests, and its tarball wherever users run it."""

import json
import re
import shutil
import subprocess

import pytest

import isotok
from helpers.marks import marked
from helpers.npm_package import JS, Downloads, copy_clone, install_tarball, npm, tool
from helpers.outside import shared
from helpers.paths import ROOT
from helpers.runtimes import chromium, node, program, serve

TEXT = "A photo of a café 🦜"
PLACES = ["inPage", "inWorker"]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """A user's project, with the tarball of a fresh clone installed."""
    app = tmp_path_factory.mktemp("app")
    shutil.copytree(JS / "test/app", app, dirs_exist_ok=True)
    install_tarball(tmp_path_factory.mktemp("clone"), app)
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


# These make thousands of tokenizers or requests, or load large vocabularies.
SLOW_SUITES = {"lifecycle.test.js", "shipped.test.js", "transfer.test.js"}
NODE_SUITES = [
    pytest.param(path, marks=[pytest.mark.slow] * (path.name in SLOW_SUITES), id=path.name)
    for path in sorted(JS.glob("test/**/*.test.js"))
]


@pytest.mark.parametrize("path", NODE_SUITES)
def test_node_suite(path):
    node(JS / "prepack.js")
    node("--test", path)


@pytest.mark.slow
def test_tarball_holds_pythons_bytes_and_the_licences(app):
    package = app / "node_modules/isotok"
    origins = {
        "assets/isotok.wasm": "python/isotok/isotok.wasm",
        "assets/chat.wasm": "python/isotok/chat.wasm",
        "LICENSE": "LICENSE",
        "NOTICE": "NOTICE",
        "licenses/Apache-2.0.txt": "licenses/Apache-2.0.txt",
    }
    for name in ("cl100k.bin", "o200k.bin"):
        origins[f"assets/{name}"] = f"python/isotok/vocabularies/{name}"
    origins["licenses/openai.LICENSE"] = "python/isotok/vocabularies/openai.LICENSE"
    for name in ("gpt2", "clip"):
        origins[f"assets/{name}.bin"] = f"python/isotok/vocabularies/{name}.txt.gz"
        origins[f"licenses/{name}.LICENSE"] = f"python/isotok/vocabularies/{name}.LICENSE"
    for name, origin in origins.items():
        assert (package / name).read_bytes() == (ROOT / origin).read_bytes(), name
    assert not (package / "test").exists()
    assert [path.name for path in package.parent.glob("[!.]*")] == ["isotok"]


def test_the_clone_and_its_folder_js_are_one_package():
    """npm looks for a git URL's package at the top, and `npm pack` works in js/."""
    inner = json.loads((JS / "package.json").read_text())
    outer = json.loads(re.sub(r"\bjs/", "", (ROOT / "package.json").read_text()))
    del outer["private"], outer["devDependencies"], outer["scripts"]["lint"]
    assert outer == inner
    assert inner["version"] == isotok.__version__ and "dependencies" not in inner


@pytest.mark.slow
@pytest.mark.parametrize("way", ["folder", "js", "copy", *marked("download", ["git"])])
def test_installed_from_a_clone(way, tmp_path, plain_clip):
    clone, project = copy_clone(tmp_path / "clone"), tmp_path / "project"
    project.mkdir()
    (project / "package.json").write_text("{}")
    if way == "git":
        git = [program("git"), "-C", clone, "-c", "user.name=A", "-c", "user.email=a@example.com"]
        for command in (["init"], ["add", "."], ["commit", "--message=All"]):
            subprocess.run([*git, *command], check=True, capture_output=True)
    arguments = {
        "folder": ["--offline", clone],
        "js": ["--offline", clone / "js"],
        "copy": ["--offline", "--install-links", clone],
        "git": ["--prefer-offline", f"git+{clone.as_uri()}"],
    }
    npm("install", *arguments[way], cwd=project)
    assert [path.name for path in project.glob("node_modules/[!.]*")] == ["isotok"]
    script = """
        const ids = async ({ load }) => [...(await load("clip")).encode(process.argv[1])];
        Promise.all([import("isotok").then(ids), ids(require("isotok"))])
          .then((both) => console.log(JSON.stringify(both)));
    """
    assert json.loads(node("-e", script, TEXT, cwd=project)) == [plain_clip.encode(TEXT)] * 2


def test_node_has_pythons_names_and_ids(plain_clip):
    node(JS / "prepack.js")
    script = """
        import * as isotok from "isotok";
        const tok = await isotok.load("clip");
        const members = Object.getOwnPropertyDescriptors(isotok.Tokenizer.prototype);
        const methods = Object.keys(members).filter((at) => members[at].value ?? members[at].get);
        const ids = [...tok.encode(process.argv[1])];
        console.log(JSON.stringify([Object.keys(isotok), methods, ids]));
    """
    names, methods, ids = json.loads(node("--input-type=module", "-e", script, TEXT, cwd=JS))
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
@pytest.mark.parametrize(
    ("file", "module", "library", "types"),
    [
        ("consumer.ts", "nodenext", "es2022,dom", ""),
        ("consumer.ts", "preserve", "es2022", "node"),
        ("typed.ts", "preserve", "es2022", ""),
        ("required.cts", "node16", "es2022", ""),
    ],
)
def test_typescript_user_compiles(app, file, module, library, types):
    options = {"strict": True, "noEmit": True, "target": "es2022", "module": module}
    options |= {"lib": library.split(","), "types": types.split()}
    options["typeRoots"] = [str(tool("@types"))]
    (app / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "files": [file]}))
    node(tool("typescript/bin/tsc"), cwd=app)


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_without_a_bundler(app, browser, unbundled, place, plain_clip):
    with browser.new_context() as context:
        downloads = Downloads(context, app)
        page = context.new_page()
        page.goto(unbundled)
        assert page.evaluate(f"text => {place}('clip', text)", TEXT) == plain_clip.encode(TEXT)
        assert downloads.assets() == {"isotok", "clip"}


@pytest.mark.slow
def test_page_on_plain_http(app, browser, unbundled):
    """Such a page lacks `crypto.subtle`. Playwright answers for the host, so none is asked."""
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/*", lambda it: it.fulfill(path=app / it.request.url.split("/", 3)[3]))
        page.goto("http://isotok.test/plain/index.html")
        script = """async () => {
            const { fromPretrained } = await import("../node_modules/isotok/src/index.js");
            return [isSecureContext, ...(await fromPretrained("gpt-4")).encode("hello world")];
        }"""
        # The ids are tiktoken's.
        assert page.evaluate(script) == [False, 15339, 1917]


def bundle(app, *options):
    command = [tool(".bin/esbuild"), "given.js", "--bundle", "--log-level=error", *options]
    subprocess.run(command, cwd=app, check=True, timeout=300)


def report_in(printed):
    return json.loads(re.search("{.*}", printed)[0])


@pytest.mark.slow
def test_commonjs_bundle_that_gives_the_files(app, plain_clip):
    loaders = ["--loader:.wasm=binary", "--loader:.bin=binary"]
    bundle(
        app, "--format=cjs", "--platform=node", "--target=node20", *loaders, "--outfile=given.cjs"
    )
    script = "require('./given.cjs').report(process.argv[1]).then(console.log)"
    report = report_in(node("-e", script, TEXT, cwd=app))
    assert report == {"ids": plain_clip.encode(TEXT), "harmony": [200006], "refusals": [None] * 2}


# Later dates give a Worker a part of Node's API.
@pytest.mark.slow
@pytest.mark.parametrize("date", ["2025-01-01", "2026-12-01"])
def test_workerd(app, plain_clip, date):
    loaders = ["--loader:.wasm=copy", "--loader:.bin=copy", "--asset-names=[name]"]
    # The conditions are Wrangler's.
    bundle(app, "--format=esm", "--conditions=workerd,worker,browser", *loaders, "--outdir=worker")
    assert (app / "worker/given.js").stat().st_size < 200_000
    (app / "worker/config.capnp").write_text(
        f"""
        using Workerd = import "/workerd/workerd.capnp";
        const config :Workerd.Config = (services = [(name = "main", worker = (
            modules = [
                (name = "given.js", esModule = embed "given.js"),
                (name = "isotok.wasm", wasm = embed "isotok.wasm"),
                (name = "clip.bin", data = embed "clip.bin"),
                (name = "o200k.bin", data = embed "o200k.bin"),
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
    report = report_in(result.stdout)
    assert (report["ids"], report["harmony"]) == (plain_clip.encode(TEXT), [200006])
    for refusal, name in zip(report["refusals"], ["isotok.wasm", "gpt2.bin"], strict=True):
        assert refusal.startswith("IsotokError") and f'import "isotok/{name}"' in refusal


@pytest.mark.slow
def test_missing_vocabulary_can_be_fetched_again(browser, unbundled, plain_clip):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/clip.js", lambda route: route.fulfill(status=404), times=1)
        page.goto(unbundled)
        attempt = "text => inPage('clip', text).catch(String)"
        assert re.fullmatch(r"IsotokError: clip\.bin .*/clip\.js", page.evaluate(attempt, TEXT))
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
