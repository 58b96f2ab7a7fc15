"""`isotok/transformers` against transformers.js and its own tokenizer."""

import json
import shutil
from pathlib import Path

import pytest

from helpers.hub import hub_file
from helpers.js_tools import run
from helpers.npm_package import tool
from helpers.runtimes import program, serve

pytestmark = pytest.mark.download

MODELS = {
    "minilm": "Xenova/all-MiniLM-L6-v2",
    "distilbert": "distilbert/distilbert-base-cased-distilled-squad",
    "roberta": "FacebookAI/roberta-base",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "t5": "google/flan-t5-small",
}
# These models leave it to their class, and transformers.js needs it written, as an export does.
EXPORTED = {
    "distilbert": (
        "DistilBertTokenizer",
        {role: f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")},
    ),
    "roberta": (
        "RobertaTokenizer",
        {"bos": "<s>", "cls": "<s>", "eos": "</s>", "sep": "</s>"}
        | {role: f"<{role}>" for role in ("unk", "pad", "mask")},
    ),
}


@pytest.fixture(scope="module")
def model_files():
    names = [(it, file) for it in MODELS for file in ("tokenizer.json", "tokenizer_config.json")]
    names += [("minilm", "config.json"), ("minilm", "onnx/model_quantized.onnx")]
    return {f"models/{model}/{file}": hub_file(MODELS[model], file) for model, file in names}


@pytest.fixture
def app(make_app, model_files):
    app = make_app()
    shutil.copytree(Path(__file__).parent / "transformers", app, dirs_exist_ok=True)
    for name, path in model_files.items():
        (app / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, app / name)
    for model, (name, tokens) in EXPORTED.items():
        path = app / f"models/{model}/tokenizer_config.json"
        added = {f"{role}_token": token for role, token in tokens.items()}
        path.write_text(
            json.dumps(json.loads(path.read_text()) | added | {"tokenizer_class": name})
        )
    return app


@pytest.mark.parametrize("suite", ["calls.test.js", "pipelines.test.js"])
def test_in_node(app, suite):
    printed, _ = run(program("node"), "--test", "--test-reporter=tap", suite, cwd=app)
    assert "# fail 0" in printed


def test_commonjs_gets_its_own_tensor_class(app):
    script = """
        const { env, Tensor } = require("@huggingface/transformers");
        Object.assign(env, { allowRemoteModels: false, localModelPath: "models/" });
        require("isotok/transformers").AutoTokenizer.from_pretrained("minilm")
          .then((tok) => console.log(tok("a").input_ids instanceof Tensor));
    """
    assert run(program("node"), "-e", script, cwd=app) == ("true\n", "")


def test_in_a_page(app, browser):
    tokenizers = pytest.importorskip("tokenizers")
    reference = tokenizers.Tokenizer.from_file(str(app / "models/minilm/tokenizer.json"))
    reference.no_padding()
    run(
        tool(".bin/esbuild"),
        "page.js",
        "--bundle",
        "--format=esm",
        "--outfile=main.js",
        "--allow-overwrite",
        cwd=app,
    )
    with serve(app) as url, browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        assert page.evaluate("encode('Hello, café')") == reference.encode("Hello, café").ids


def test_typescript_user_compiles(app):
    # The declarations of transformers.js do not compile by themselves.
    options = {"strict": True, "noEmit": True, "module": "preserve", "skipLibCheck": True}
    config = {"compilerOptions": options, "files": ["typed.ts"]}
    (app / "tsconfig.json").write_text(json.dumps(config))
    assert run(program("node"), tool("typescript/bin/tsc"), cwd=app) == ("", "")
