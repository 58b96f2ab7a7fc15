"""Runs the Python examples of the README and of docs/, each page as one program.

A literal in a comment, after an expression or alone on the next line, must be that expression's
value. Arrays and tensors count as lists. The files that a page names are put in its working folder.
"""

import ast
import io
import json
import re
import shutil
import tokenize
from pathlib import Path

import pytest

import isotok
from helpers.chats import say
from helpers.hub import hub_file
from helpers.openai_files import shipped_merges
from helpers.outside import shared
from helpers.paths import ROOT
from helpers.processes import run_python
from helpers.tiny import spell_ranks
from helpers.zoo import zoo
from reference.bpe import unspell
from reference.gpt2 import Gpt2

ROBERTA = "FacebookAI/roberta-base"
EXAMPLE = re.compile(r"^```python\n(.*?)^```$", re.M | re.S)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```python" in page.read_text("utf-8")
]


def from_hub(name):
    return lambda path: shutil.copy(hub_file(ROBERTA, name), path)


def from_torchtext(name):
    return lambda path: shutil.copy(shared(f"vocabularies/torchtext/{name}"), path)


def roberta_folder(path):
    path.mkdir(parents=True)
    for name in ["tokenizer.json", "tokenizer_config.json", "config.json"]:
        from_hub(name)(path / name)


def ranks(path):
    """The start of GPT-2's ranks stands in for any file of this format."""
    path.write_bytes(spell_ranks(map(unspell, Gpt2(shipped_merges("gpt2")[:100]).tokens[:-1])))


def chats(path):
    pairs = [("Hi", "Ahoy, sailor!"), ("Bye", "Fair winds!"), ("Rain?", "Aye, a squall.")]
    rows = ([say("system", "Sail."), say("user", q), say("assistant", a)] for q, a in pairs)
    path.write_text("".join(json.dumps({"messages": row}) + "\n" for row in rows))


FILES = {
    "chats.jsonl": chats,
    **{name: from_hub(name) for name in ["tokenizer.json", "vocab.json", "merges.txt"]},
    **{
        name: from_torchtext(name)
        for name in [
            "gpt2_bpe_encoder.json",
            "gpt2_bpe_vocab.bpe",
            "clip_encoder.json",
            "clip_vocab.bpe",
        ]
    },
    "models/roberta-base": roberta_folder,
    "vocab.txt": lambda path: shutil.copy(ROOT / "tests/identical/files/bert-vocab.txt", path),
    "cl100k_base.tiktoken": ranks,
    "tokenizer.model": ranks,
    "model.isotok": lambda path: shutil.copy(ROOT / "tests/fixtures/packed-1/bpe.isotok", path),
    "model.gguf": lambda path: shutil.copy(ROOT / "tests/identical/files/tiny.gguf", path),
}
# What a page leaves to the reader's own program.
GIVEN = {
    "formats.md": lambda: {
        "data": hub_file(ROBERTA, "tokenizer.json").read_bytes(),
        "path": hub_file(ROBERTA, "tokenizer_config.json"),
    },
    "security.md": lambda: {"path": ROOT / "python/isotok/vocabularies/gpt2.txt.gz"},
}


def program(markdown):
    """The examples alone, each line at its own number."""
    source = ""
    for example in EXAMPLE.finditer(markdown):
        gap = markdown.count("\n", 0, example.start(1)) - source.count("\n")
        source += "\n" * gap + example[1]
    return source


def claims(source):
    """The literal that the comments give for each line."""
    found = {}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        comment = token.string.removeprefix("#").strip()
        if token.type == tokenize.COMMENT and re.match(
            r"""b?['"]|[-\d[({]|(True|False|None)$""", comment
        ):
            found[token.start[0] - token.line.lstrip().startswith("#")] = ast.literal_eval(comment)
    return found


def as_lists(value):
    if isinstance(value, dict):
        return {key: as_lists(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(as_lists, value)]
    return value.tolist() if hasattr(value, "tolist") else value


def run(markdown, filename, names):
    source = program(markdown)
    tree, expected, seen = ast.parse(source, filename), claims(source), {}
    for node in ast.walk(tree):
        if isinstance(node, (ast.Expr, ast.Assign)) and node.end_lineno in expected:
            arguments = [ast.Constant(node.end_lineno), node.value]
            node.value = ast.Call(ast.Name("_note", ast.Load()), arguments, [])

    def note(line, value):
        seen[line] = as_lists(value)
        return value

    code = compile(ast.fix_missing_locations(tree), filename, "exec")
    exec(code, {"__name__": "example", "_note": note, **names})
    assert seen == expected, f"the values by line of {filename}"


@pytest.mark.download
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    markdown = page.read_text("utf-8")
    source = program(markdown)
    assert len(EXAMPLE.findall(markdown)) == markdown.count("```python")
    if "torch" in source or "compat" in source:
        pytest.importorskip("torch")
    if "onnxruntime" in source:
        pytest.importorskip("onnxruntime")
    if "from_pretrained" in source:
        hub_file(ROBERTA, "config.json")
    monkeypatch.chdir(tmp_path)
    for name, make in FILES.items():
        if f'"{name}"' in source:
            make(Path(name))
    run(markdown, str(page), {"isotok": isotok, **GIVEN.get(page.name, dict)()})


@pytest.mark.parametrize(
    "example",
    [
        "1 + 1  # 3",
        "x = 'a'  # 'b'",
        "[\n1]\n# [2]",
        "for x in [1]:\n    x  # 2",
        "if False:\n    1  # 1",
    ],
)
def test_a_wrong_or_unreached_value_fails(example):
    with pytest.raises(AssertionError, match="the values by line"):
        run(f"Text\n\n```python\n{example}\n```\n", "page.md", {})


@pytest.mark.download
def test_the_onnx_recipe_needs_neither_transformers_nor_torch():
    pytest.importorskip("onnxruntime")
    tokenizers = pytest.importorskip("tokenizers")
    file = hub_file("Xenova/all-MiniLM-L6-v2", "tokenizer.json")
    examples = EXAMPLE.findall((ROOT / "docs/recipes.md").read_text("utf-8"))
    [recipe] = [example for example in examples if "onnxruntime" in example]
    # A module that is None cannot be imported.
    absent = "import sys; sys.modules.update(transformers=None, tokenizers=None, torch=None)\n"
    report = "print(tok('Kittens nap.')['input_ids'][0].tolist(), vectors.shape)"
    reference = tokenizers.Tokenizer.from_file(str(file))
    reference.no_padding()
    ids = reference.encode("Kittens nap.").ids
    assert run_python(absent + recipe + report) == f"{ids} (3, 384)\n"


@pytest.mark.slow
def test_the_grammar_recipe_allows_the_right_tokens_on_llama_2():
    llguidance = pytest.importorskip("llguidance")
    examples = EXAMPLE.findall((ROOT / "docs/recipes.md").read_text("utf-8"))
    [recipe] = [example for example in examples if "llguidance" in example]
    names = {"tok": (tok := isotok.load(zoo("llama2-meta")))}
    exec(recipe.partition("\nids =")[0], names)
    file = (zoo("llama2-meta") / "tokenizer.json").read_text("utf-8")
    own = llguidance.LLTokenizer(file, eos_token=tok.eos_id)
    ours, theirs = names["matcher"], llguidance.LLMatcher(own, names["grammar"])
    for id_ in tok.encode('\n{"city": "São Paulo 🦊", "capital": false}')[2:]:
        assert ours.compute_logit_bias() == theirs.compute_logit_bias()
        assert ours.consume_token(id_) and theirs.consume_token(id_)
    assert ours.is_accepting()
