"""Node, and Python with both versions of huggingface_hub, treat the hub and its cache alike.

Each call runs in a process of its own, whose only settings and home are those that the test gives.
With the merge "a b", "ab" is 256, "<" 27, "x" 87 and ">" 29.
"""

import functools
import json
import os
import shutil
import subprocess
import sys

import pytest

import isotok
from helpers.mock_hub import COMMIT, TOKEN, HubHandler, HubState
from helpers.paths import ROOT, TRANSFORMERS_5
from helpers.runtimes import node, program, serve
from helpers.zoo import zoo

pytest.importorskip("huggingface_hub")

pytestmark = pytest.mark.slow

FILES = {
    "merges.txt": "a b",
    "tokenizer_config.json": '{"tokenizer_class": "GPT2Tokenizer"}',
    "added_tokens.json": '{"<x>": 258}',
    "other.model": "never read, since the merges come first",
}
IDS, NEXT_COMMIT = [256, 258], "2" * 40
# Both print the ids or the error, and the seconds of each wait, which they skip.
PYTHON = """
import json, sys, time, isotok
waits = []
time.sleep = waits.append
repo, options, text = json.loads(sys.argv[1])
try:
    result = isotok.from_pretrained(repo, **options).encode(text)
except Exception as error:
    result = f"{type(error).__name__}: {error}"
print(json.dumps([result, waits]))
"""
NODE = f"""
const {{ fromPretrained }} = await import({json.dumps((ROOT / "js/src/index.js").as_uri())});
const [waits, timer] = [[], setTimeout];
globalThis.setTimeout = (step, time, ...more) => {{
  if (!new Error().stack.includes("withRetries") || step.name) return timer(step, time, ...more);
  waits.push(time / 1000);
  return timer(step, 0);
}};
const [repo, options, text] = JSON.parse(process.argv[1]);
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const named = Object.entries(options).map(([name, value]) => [camel(name), value]);
const result = await fromPretrained(repo, Object.fromEntries(named))
  .then((tok) => [...tok.encode(text)], String);
console.log(JSON.stringify([result, waits]));
"""


class Hub:
    def __init__(self, folder, state, url):
        self.model, self.home = folder / "hub/org/model", folder / "home"
        self.cache = self.home / ".cache/huggingface/hub/models--org--model"
        self.state, self.url, self.waits = state, url, []
        self.model.mkdir(parents=True)
        self.home.mkdir()
        self.publish(FILES)

    def publish(self, files):
        for name, text in files.items():
            (self.model / name).parent.mkdir(exist_ok=True)
            (self.model / name).write_text(text)

    def run(self, client, script, *arguments, env=None):
        paths = [os.environ.get("PYTHONPATH"), client == "hub 2" and str(TRANSFORMERS_5)]
        if client == "hub 2" and not TRANSFORMERS_5.exists():
            pytest.skip("needs transformers 5, which .ci/run installs")
        start = [program("node"), "--input-type=module", "-e"] if client == "node" else None
        settings = {"HOME": str(self.home), "HF_ENDPOINT": self.url, **(env or {})}
        result = subprocess.run(
            [*(start or [sys.executable, "-c"]), script, *arguments],
            env={"PYTHONPATH": os.pathsep.join(filter(None, paths)), **settings},
            cwd=self.home.parent,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def load(self, client, env=None, repo="org/model", text="ab<x>", **options):
        self.state.requests.clear()
        script, call = NODE if client == "node" else PYTHON, json.dumps([repo, options, text])
        result, self.waits = json.loads(self.run(client, script, call, env=env))
        return result

    def fill_cache(self, present, absent=()):
        for name in present:
            (self.cache / "snapshots" / COMMIT / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.model / name, self.cache / "snapshots" / COMMIT / name)
        for name, text in [
            *((f".no_exist/{COMMIT}/{it}", "") for it in absent),
            ("refs/main", COMMIT),
        ]:
            (self.cache / name).parent.mkdir(parents=True, exist_ok=True)
            (self.cache / name).write_text(text)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """isotok's own cache, so that the module is not compiled again for each new home."""
    node(ROOT / "js/prepack.js")
    return tmp_path_factory.mktemp("compiled")


@pytest.fixture
def hub(tmp_path, compiled):
    state = HubState()
    with serve(tmp_path / "hub", functools.partial(HubHandler, state=state)) as url:
        hub = Hub(tmp_path, state, url)
        (hub.home / ".cache").mkdir()
        (hub.home / ".cache/isotok").symlink_to(compiled)
        yield hub


CLIENTS = ["hub 0", "hub 2", "node"]
each_client = pytest.mark.parametrize("client", CLIENTS)


@each_client
@pytest.mark.parametrize(
    ("env", "options", "root"),
    [
        ({"HF_HOME": "~/hf", "XDG_CACHE_HOME": "/dev/null"}, {}, "hf/hub"),
        ({"XDG_CACHE_HOME": "$HOME/x"}, {}, "x/huggingface/hub"),
        ({"HUGGINGFACE_HUB_CACHE": "~/${A}/$B", "A": "a", "HF_HOME": "~/hf"}, {}, "a/$B"),
        ({"HF_HUB_CACHE": "~/new", "HUGGINGFACE_HUB_CACHE": "~/legacy"}, {}, "new"),
        ({"HF_HUB_CACHE": "~/new"}, {"cache_dir": "~/given"}, "given"),
    ],
)
def test_the_caches_place(client, env, options, root, hub, tmp_path):
    assert hub.load(client, {**env, "HF_ENDPOINT": f"{hub.url}//"}, **options) == IDS
    assert list(tmp_path.glob("**/refs/main")) == [hub.home / root / "models--org--model/refs/main"]


@each_client
@pytest.mark.parametrize(
    ("env", "token", "sent"),
    [
        ({}, None, "saved"),
        ({"HF_TOKEN": " new\r\n", "HUGGING_FACE_HUB_TOKEN": "legacy"}, None, "new"),
        ({"HF_TOKEN": "", "HUGGING_FACE_HUB_TOKEN": "legacy"}, None, "legacy"),
        ({"HF_TOKEN_PATH": "~/other"}, None, "other"),
        ({"HF_HOME": "~/empty"}, None, None),
        ({"HF_TOKEN": "new", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "Yes"}, None, None),
        ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "0"}, None, "saved"),
        ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, True, "saved"),
        ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, "given", "given"),
        ({"HF_TOKEN": "new"}, False, None),
    ],
)
def test_the_token_that_is_sent(client, env, token, sent, hub):
    (hub.home / ".cache/huggingface").mkdir()
    (hub.home / ".cache/huggingface/token").write_text("saved\r\n")
    (hub.home / "other").write_text("other")
    assert hub.load(client, env, token=token) == IDS
    sent_for_model = {header for path, header in hub.state.requests if "org/model" in path}
    assert sent_for_model == {sent and f"Bearer {sent}"}


@each_client
def test_a_token_that_is_insisted_on_must_exist(client, hub):
    assert "auth login" in hub.load(client, token=True)


@each_client
def test_offline_mode(client, hub):
    assert "cache lacks the files of" in hub.load(client, {"TRANSFORMERS_OFFLINE": "on"})
    assert not hub.state.requests
    for env, is_offline in [
        ({"HF_HUB_OFFLINE": "0", "TRANSFORMERS_OFFLINE": "1"}, False),
        ({"HF_HUB_OFFLINE": "", "TRANSFORMERS_OFFLINE": "True"}, True),
        ({"HF_HUB_OFFLINE": "yes"}, True),
        # Too long for a timer of Node's.
        ({"HF_HUB_ETAG_TIMEOUT": "1500000000"}, False),
    ]:
        assert hub.load(client, env) == IDS
        assert bool(hub.state.requests) != is_offline


@each_client
@pytest.mark.parametrize("part", ["/api/models", "merges.txt"])
def test_a_busy_hub_is_asked_again(client, part, hub):
    limit = {"RateLimit": '"api";r=0;t=55', "Retry-After": "3"}
    hub.state.failures[part] = [(429, {"Retry-After": "7"}), (429, limit), (503, {}), (502, {})]
    assert hub.load(client) == IDS
    assert not hub.state.failures[part] and hub.waits
    # For a file, huggingface_hub waits too, in its own way.
    if client == "node" or part == "/api/models":
        assert hub.waits == [8, 56, 4, 8]


@each_client
def test_retries_end(client, hub):
    for failures, waits in [
        ([(503, {})] * 7, [1, 2, 4, 8, 8]),
        ([(429, {"Retry-After": "86400"})], []),
        ([(405, {})], []),
    ]:
        hub.state.failures["/api/models"] = list(failures)
        assert str(failures[0][0]) in hub.load(client) and hub.waits == waits


def test_node_asks_again_for_a_file_whose_connection_broke(hub):
    hub.state.failures["merges.txt"] = [(0, {})]
    assert (hub.load("node"), hub.waits) == (IDS, [1])


@each_client
def test_a_whole_cache_stands_in_at_once_but_not_for_a_deleted_revision(client, hub):
    assert hub.load(client, revision="refs/pr/1") == IDS
    for status in [429, 0, 401]:
        hub.state.failures["/api/models"] = [(status, {})]
        assert (hub.load(client, revision="refs/pr/1"), hub.waits) == (IDS, [])
    (hub.cache / "refs/gone").write_text(COMMIT)
    assert "404" in hub.load(client, revision="gone")
    assert "revision must be" in hub.load(client, revision="../../outside")


@each_client
@pytest.mark.parametrize("refused", ["all", "one"])
def test_a_refused_new_commit_leaves_the_cache_working(client, refused, hub):
    assert hub.load(client) == IDS
    hub.publish({"merges.txt": "b a"})
    hub.state.commit, hub.state.is_gated = NEXT_COMMIT, refused == "all"
    hub.state.failures["added_tokens.json"] = [(403, {})]
    assert hub.load(client) == hub.load(client, local_files_only=True) == IDS
    assert (hub.cache / "refs/main").read_text() == COMMIT
    hub.state.failures.clear()
    assert hub.load(client, token=TOKEN) == [64, 65, 258]
    assert (hub.cache / "refs/main").read_text() == NEXT_COMMIT


@each_client
def test_a_refusal_without_a_cache_leaves_no_ref(client, hub):
    hub.state.is_gated = True
    assert "401" in hub.load(client) and not (hub.cache / "refs/main").exists()


@each_client
def test_each_client_reads_the_others_cache_offline(client, hub):
    assert hub.load(client) == IDS
    assert [hub.load(other, local_files_only=True) for other in CLIENTS] == [IDS] * 3
    (hub.cache / "snapshots" / COMMIT / "added_tokens.json").unlink()
    for other in CLIENTS:
        assert "cache lacks added_tokens.json of" in hub.load(other, local_files_only=True)
    assert hub.load(client) == IDS


@each_client
def test_the_list_that_version_2_keeps_tells_what_is_missing(client, hub):
    hub.publish({"chat_template.json": "{}", "config.json": "{}"})
    fetch = "import sys, huggingface_hub as hub\n"
    fetch += "hub.snapshot_download('org/model', allow_patterns=sys.argv[1:])"
    hub.run("hub 2", fetch, "merges.txt", "tokenizer_config.json")
    assert "cache lacks added_tokens.json of" in hub.load(client, local_files_only=True)
    hub.run("hub 2", fetch, "added_tokens.json")
    assert hub.load(client, local_files_only=True) == IDS


LISTS_TOKENS = {"added_tokens_decoder": {}}


@pytest.mark.parametrize("client", ["hub 0", "node"])
@pytest.mark.parametrize(
    ("settings", "unknown", "lacking"),
    [
        ({}, ["special_tokens_map.json"], "special_tokens_map.json"),
        (LISTS_TOKENS, ["special_tokens_map.json", "added_tokens.json"], None),
        ({}, ["config.json", "chat_template.jinja"], None),
        ({"tokenizer_class": None}, ["config.json"], "config.json"),
        ({"chat_template": "older"}, ["chat_template.jinja"], "chat_template.jinja"),
        ({}, ["tokenizer.json"], "tokenizer.json"),
        ({}, ["vocab.json"], "vocab.json"),
        ({"tokenizer_class": "T5Tokenizer"}, [], "spiece.model"),
    ],
)
def test_a_file_without_a_note_is_needed_if_it_may_change_ids(
    client, settings, unknown, lacking, hub
):
    config = json.dumps({"tokenizer_class": "GPT2Tokenizer", **settings})
    hub.publish({"tokenizer_config.json": "\ufeff" + config})
    optional = {"tokenizer.json", "vocab.json", "config.json", "chat_template.jinja"}
    optional |= {"special_tokens_map.json", "added_tokens.json"}
    hub.fill_cache(["merges.txt", "tokenizer_config.json"], optional - set(unknown))
    result = hub.load(client, local_files_only=True)
    if lacking:
        assert lacking in result.partition(" of org/model")[0]
        assert f"give load the folder {hub.cache}" in result
    else:
        assert result == [256, 27, 87, 29]


MODELS = ["bert-base-cased", "roberta-base", "flan-t5-small", "llama2", "smollm2", "whisper-tiny"]


@pytest.mark.parametrize("filler", ["hub 0", "hub 2"])
def test_a_cache_that_transformers_filled_works_offline(filler, hub):
    pytest.importorskip("transformers")
    for name in MODELS:
        shutil.copytree(zoo(name), hub.model.with_name(name))
    fill = "import sys, transformers\n"
    fill += "for name in sys.argv[1:]: transformers.AutoTokenizer.from_pretrained(f'org/{name}')"
    hub.run(filler, fill, *MODELS, env={"USE_TORCH": "0"})
    text = "Hello  wörld 🦊"
    for name in MODELS:
        for client in [filler, "node"]:
            ids = hub.load(client, repo=f"org/{name}", text=text, local_files_only=True)
            assert ids == isotok.load(zoo(name)).encode(text), name


def test_open_clip_does_not_guess_a_configuration_that_is_not_cached(hub):
    script = """
from isotok.compat.open_clip import get_tokenizer
try:
    get_tokenizer("hf-hub:org/model")
except Exception as error:
    print(error)
"""
    hub.load("node")
    printed = hub.run("hub 0", script, env={"HF_HUB_OFFLINE": "1"})
    assert "cache lacks open_clip_config.json of org/model" in printed
