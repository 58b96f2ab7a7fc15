"""isotok.compat.torchtext against recorded answers, the real torchtext and TorchScript."""

import copy
import gzip
import json
import os
import pickle
import random
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
import wasmtime

import isotok
from helpers.openai_files import shipped_merges
from helpers.outside import shared
from helpers.paths import ROOT
from helpers.runtimes import QuietHandler, serve
from reference.clip import Clip
from reference.gpt2 import Gpt2

torch = pytest.importorskip("torch", reason="needs PyTorch, from the dependency group compat")

from isotok.compat.torchtext import CLIPTokenizer, GPT2BPETokenizer  # noqa: E402

RECORDED = json.loads((ROOT / "tests/compat/torchtext.json").read_bytes())
TORCHTEXT_PYTHON = Path.home() / ".cache/isotok/torchtext/bin/python"
ROLES = [f"{role}_token" for role in ["bos", "eos", "unk", "sep", "pad", "cls", "mask"]]
OWLS = ["49406", "1237", "18247", "49407"]


def write_model(folder, name, merges, reference):
    lines = ["#version: 0.2", *map(" ".join, merges), ""]
    (folder / f"{name}.bpe").write_bytes("\n".join(lines).encode())
    vocab = {token: id_ for id_, token in enumerate(reference(merges).tokens)}
    (folder / f"{name}.json").write_text(json.dumps(vocab))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torchtext")
    write_model(folder, "gpt2", shipped_merges("gpt2"), Gpt2)
    write_model(folder, "clip", shipped_merges("clip"), Clip)
    # The bytes are 0 to 255, "hi" is 256 and <|endoftext|> 257.
    write_model(folder, "tiny", [("h", "i")], Gpt2)
    return folder


def gpt2_of(folder, name="gpt2", **options):
    return GPT2BPETokenizer(f"{folder}/{name}.json", f"{folder}/{name}.bpe", **options)


@pytest.fixture(scope="module")
def our_gpt2(files):
    return gpt2_of(files)


@pytest.fixture(scope="module")
def our_clip(files):
    return CLIPTokenizer(files / "clip.bpe", files / "clip.json")


def run_beside_torchtext(script, folder, request, **environment):
    """Run a script under PyTorch 2.6. It reads `request`, and what it prints is JSON."""
    if not TORCHTEXT_PYTHON.exists():
        pytest.skip(f"needs torchtext in {TORCHTEXT_PYTHON.parents[1]}, which .ci/run makes")
    start = "import json, sys; request = json.load(sys.stdin)\n"
    result = subprocess.run(
        [TORCHTEXT_PYTHON, "-c", start + textwrap.dedent(script)],
        input=json.dumps(request),
        cwd=folder,
        env={**os.environ, "PYTHONPATH": "", **environment},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def assert_recorded(ids, tokens, cases):
    texts = [case["text"] for case in cases]
    assert ids(texts) == [ids(text) for text in texts] == [case["ids"] for case in cases]
    assert tokens(texts) == [case["tokens"] for case in cases]
    for case in cases:
        if "decoded" in case:
            assert ids.decode(case["ids"]) == case["decoded"]


def test_gpt2_gives_the_recorded_answers(files):
    ids, tokens, added = gpt2_of(files), gpt2_of(files, return_tokens=True), RECORDED["gpt2_added"]
    assert_recorded(ids, tokens, RECORDED["gpt2"])
    for tokenizer in ids, tokens:
        assert tokenizer.add_special_tokens(added["add_special_tokens"]) == added["returned"]
    assert ids.add_special_tokens(added["add_special_tokens"]) == 0
    assert_recorded(ids, tokens, added["cases"])


@pytest.mark.parametrize("recorded", RECORDED["clip"], ids=lambda row: str(row["arguments"]))
def test_clip_gives_the_recorded_answers(files, recorded):
    arguments = dict(recorded["arguments"])
    if "encoder_json_path" in arguments:
        arguments["encoder_json_path"] = files / "clip.json"
    ids = CLIPTokenizer(files / "clip.bpe", **arguments)
    tokens = CLIPTokenizer(files / "clip.bpe", **arguments, return_tokens=True)
    assert len(ids.bpe.bpe_encoder_) == recorded["vocab_size"]
    assert_recorded(ids, tokens, recorded["cases"])


def test_what_cvnets_does_with_torchtexts_own_files():
    folder = shared("vocabularies/torchtext")
    merges, encoder = folder / "clip_vocab.bpe", folder / "clip_encoder.json"
    tokenizer = CLIPTokenizer(merges_path=str(merges), encoder_json_path=str(encoder))
    assert type(tokenizer.bpe.bpe_encoder_) is dict
    assert tokenizer.bpe.bpe_encoder_ == json.loads(encoder.read_bytes())
    assert int(tokenizer("<|endoftext|>")[0]) == 49407
    assert tokenizer("<|startoftext|> " + "two owls" + " <|endoftext|>") == OWLS


def seeded_texts(pieces, count=400):
    rng = random.Random(5)
    return ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(count)]


WORDS = [
    "The",
    "owl",
    "it's",
    "we'll",
    "42",
    "naïve",
    "東京",
    "🚲",
    ",",
    "!?",
    " ",
    " ",
    "\n",
    "\t",
]
SPECIAL = {
    "eos_token": "<|endoftext|>",
    "pad_token": "[PAD]",
    "bos_token": "<s>",
    "additional_special_tokens": ["<s>x", "owl", "two words", "né", "[PAD]"],
}
ADDED = ["<|endoftext|>", "[PAD]", "<s>", "<s>x", "two words", "né"]
REQUEST = {
    "gpt2": seeded_texts([*WORDS, "<|endoftext|>"]),
    "clip": seeded_texts([*WORDS, "<|endoftext|>", "<|startoftext|>"]),
    "added": seeded_texts([*WORDS, *ADDED, "\r", "\v", "\f"]),
    "special": SPECIAL,
    "roles": [random.Random(seed).sample(ROLES, 1 + seed % 7) for seed in range(42)],
    "broken": [["127"], ["64", "127"], ["127", "64", "102"], ["12520", "248"]],
    "mojibake": "cafÃ© &amp; tea",
    "spaces": ["a\xa0\xa0b", "a  'sam"],
}


@pytest.fixture(scope="module")
def real(files):
    script = """
        import torchtext
        torchtext.disable_torchtext_deprecation_warning()
        from torchtext.transforms import CLIPTokenizer, GPT2BPETokenizer

        gpt2, other = (GPT2BPETokenizer("gpt2.json", "gpt2.bpe") for _ in range(2))
        clip = CLIPTokenizer("clip.bpe", "clip.json")
        reply = {"gpt2": gpt2(request["gpt2"]), "clip": clip(request["clip"]), "roles": []}
        reply["mojibake"], reply["spaces"] = clip(request["mojibake"]), gpt2(request["spaces"])
        reply["markers"] = CLIPTokenizer("clip.bpe")("<|startoftext|><|endoftext|>")
        reply["broken"] = [gpt2.decode(ids) for ids in request["broken"]]
        reply["count"] = gpt2.add_special_tokens(request["special"])
        reply["added"] = gpt2(request["added"])
        reply["decoded"] = [gpt2.decode(ids) for ids in reply["added"]]
        reply["leaked"] = other("<|endoftext|>")
        for roles in request["roles"]:
            tiny = GPT2BPETokenizer("tiny.json", "tiny.bpe")
            tiny.add_special_tokens({role: f"<{role}>" for role in roles})
            reply["roles"].append(tiny([f"<{role}>" for role in roles]))
        print(json.dumps(reply))
    """
    return run_beside_torchtext(script, files, REQUEST)


def test_equals_the_real_torchtext(real, our_gpt2, our_clip):
    assert our_gpt2(REQUEST["gpt2"]) == real["gpt2"]
    assert our_clip(REQUEST["clip"]) == real["clip"]
    assert [our_gpt2.decode(ids) for ids in REQUEST["broken"]] == real["broken"]


def test_added_tokens_equal_the_real_torchtext(real, files):
    ours = gpt2_of(files)
    assert ours.add_special_tokens(SPECIAL) == real["count"]
    assert ours(REQUEST["added"]) == real["added"]
    assert [ours.decode(ids) for ids in real["added"]] == real["decoded"]


def test_roles_are_numbered_as_in_the_real_torchtext(real, files):
    for roles, expected in zip(REQUEST["roles"], real["roles"], strict=True):
        ours = gpt2_of(files, "tiny")
        ours.add_special_tokens({role: f"<{role}>" for role in roles})
        assert ours([f"<{role}>" for role in roles]) == expected


def test_torchtexts_faults_are_corrected(real, files, our_gpt2, our_clip, plain_gpt2, plain_clip):
    text = REQUEST["mojibake"]
    assert our_clip(text) == list(map(str, plain_clip.encode(text))) != real["mojibake"]
    for text, theirs in zip(REQUEST["spaces"], real["spaces"], strict=True):
        assert our_gpt2(text) == list(map(str, plain_gpt2.encode(text))) != theirs
    assert real["markers"] == ["49407", "49408"]
    assert CLIPTokenizer(files / "clip.bpe")("<|startoftext|><|endoftext|>") == ["49406", "49407"]
    assert real["leaked"] == ["50256"]
    copy.copy(our_gpt2).add_special_tokens(SPECIAL)
    assert our_gpt2("<|endoftext|>") == list(map(str, plain_gpt2.encode("<|endoftext|>")))


def test_added_tokens_are_no_regular_expressions(files):
    tokenizer = gpt2_of(files, "tiny")
    tokenizer.add_special_tokens({"additional_special_tokens": ["h.", "(("]})
    assert tokenizer("hi((h.") == ["256", "259", "258"]


@pytest.mark.parametrize("num_merges", [None, 0, 2, 99])
@pytest.mark.parametrize(
    "content",
    [
        b"#version: 0.2\nh i</w>\no hi</w>",
        b"h i</w>\no hi</w>\n",
        b"\xef\xbb\xbf\r\n#version: 0.2\r\nh i</w>\r\n\r\no hi</w>\r\n",
    ],
)
def test_merges_as_users_save_them(tmp_path, content, num_merges):
    (tmp_path / "merges").write_bytes(content)
    tokenizer = CLIPTokenizer(tmp_path / "merges", num_merges=num_merges)
    assert tokenizer("ohi <|endoftext|>") == ["513", "515"]


def test_gzipped_merges(tmp_path):
    (tmp_path / "merges").write_bytes(gzip.compress(b"h i</w>\no hi</w>\n"))
    assert CLIPTokenizer(tmp_path / "merges")("ohi") == ["513"]


def test_bad_input(files, our_gpt2):
    assert our_gpt2([]) == []
    for bad in [None, b"hi", ["hi", 1], [["hi"]]]:
        with pytest.raises(TypeError, match="Input type not supported"):
            our_gpt2(bad)
    with pytest.raises(isotok.InputError, match="50257"):
        our_gpt2.decode(["50257"])
    with pytest.raises(FileNotFoundError):
        CLIPTokenizer(files / "absent")
    with pytest.raises(isotok.InputError, match="only to CLIP"):
        CLIPTokenizer(files / "tiny.bpe")
    with pytest.raises(isotok.VocabularyError, match=r"tiny\.json \(encoder_json_path\)"):
        GPT2BPETokenizer(files / "tiny.json", files / "gpt2.bpe")


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ({"end_token": "<e>"}, AssertionError),
        ({"eos_token": ["<e>"]}, TypeError),
        ({"additional_special_tokens": "<e>"}, TypeError),
        ({"eos_token": ""}, ValueError),
    ],
)
def test_a_refused_call_adds_no_token(files, bad, error):
    tokenizer = gpt2_of(files, "tiny")
    with pytest.raises(error):
        tokenizer.add_special_tokens({"bos_token": "<s>", **bad})
    assert tokenizer.add_special_tokens({"bos_token": "<s>"}) == 1


def test_is_a_module_without_state(our_clip):
    model = torch.nn.Sequential(our_clip, torch.nn.Identity()).to("meta").half()
    assert model(["two owls"]) == [OWLS[1:3]]
    assert not model.state_dict()
    assert copy.deepcopy(model)("two owls") == OWLS[1:3]


def test_copies_open_after_the_files_are_deleted(files, tmp_path):
    folder = shutil.copytree(files, tmp_path / "files")
    gpt2, clip = gpt2_of(folder, "tiny"), CLIPTokenizer(folder / "clip.bpe", return_tokens=True)
    gpt2.add_special_tokens({"sep_token": "<sep>"})
    torch.save([gpt2, clip], tmp_path / "saved")
    pickled = pickle.dumps([gpt2, clip])
    assert len(pickled) < (folder / "clip.bpe").stat().st_size + 20_000
    shutil.rmtree(folder)
    for gpt2_copy, clip_copy in [
        pickle.loads(pickled),
        torch.load(tmp_path / "saved", weights_only=False),
        copy.deepcopy([gpt2, clip]),
    ]:
        assert gpt2_copy("hi <sep>") == ["256", "258"]
        assert clip_copy("Two") == ["two</w>"]
        assert gpt2_copy.add_special_tokens({"cls_token": "<cls>"}) == 1


def test_a_damaged_pickle_is_refused(files):
    pickled = pickle.dumps(gpt2_of(files, "tiny"))
    with pytest.raises(isotok.VocabularyError, match="damaged"):
        pickle.loads(pickled.replace(b"\nh i\n", b"\ni h\n"))


def test_torchscript_saves_and_loads_in_another_process(files, tmp_path):
    # wasmtime's package holds no extension module, so it suits any Python.
    (tmp_path / "wasmtime").symlink_to(Path(wasmtime.__file__).parent)
    path = os.pathsep.join([str(tmp_path), str(ROOT / "python")])
    save = """
        from typing import Any
        import torch
        from isotok.compat.torchtext import CLIPTokenizer, GPT2BPETokenizer

        gpt2 = GPT2BPETokenizer(request + "/tiny.json", request + "/tiny.bpe")
        gpt2.add_special_tokens({"sep_token": "<sep>"})
        torch.jit.save(torch.jit.script(gpt2), "gpt2.pt")
        gpt2.add_special_tokens({"cls_token": "hi!"})
        from pipeline import Pipeline
        clip = Pipeline(CLIPTokenizer(request + "/clip.bpe", return_tokens=True))
        torch.jit.save(torch.jit.script(clip), "clip.pt")
        print(json.dumps([torch.jit.script(gpt2)("hi!"), clip("Two")]))
    """
    pipeline = """
        from typing import Any
        import torch

        class Pipeline(torch.nn.Sequential):
            def forward(self, input: Any) -> Any:
                for module in self:
                    input = module(input)
                return input
    """
    load = """
        import torch, isotok.compat.torchtext
        gpt2, clip = torch.jit.load("gpt2.pt"), torch.jit.load("clip.pt")
        try:
            gpt2(1)
        except torch.jit.Error as error:
            refused = "Input type not supported" in str(error)
        ids = [gpt2("hi! <sep>") for _ in range(3)][-1]
        print(json.dumps([ids, gpt2.decode(ids), clip(["Two", ""]), refused]))
    """
    (tmp_path / "pipeline.py").write_text(textwrap.dedent(pipeline))
    saved = run_beside_torchtext(save, tmp_path, str(files), PYTHONPATH=path)
    assert saved == [["259"], ["two</w>"]]
    loaded = run_beside_torchtext(load, tmp_path, None, PYTHONPATH=path)
    assert loaded == [["256", "0", "258"], "hi! <sep>", [["two</w>"], []], True]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


def test_urls_are_downloaded_once_and_told_apart(site):
    for name, merges in [("a", [("h", "i")]), ("b", [("x", "y"), ("h", "i")])]:
        (site / name).mkdir()
        write_model(site / name, "gpt2", merges, Gpt2)
    write_model(site, "clip", [("h", "i</w>")], Clip)
    with serve(site) as url:
        for _ in range(2):
            assert [gpt2_of(f"{url}/{name}")("hi") for name in "ab"] == [["256"], ["257"]]
            assert CLIPTokenizer(f"{url}/clip.bpe", f"{url}/clip.json")("hi") == ["512"]
            shutil.rmtree(site, ignore_errors=True)


class CutShort(QuietHandler):
    def copyfile(self, source, outputfile):
        outputfile.write(source.readline())


def test_a_failed_download_is_not_kept(site):
    with serve(site) as url:
        with pytest.raises(OSError, match=r"cannot download .*/merges: .*404"):
            CLIPTokenizer(f"{url}/merges")
        (site / "merges").write_text("<!DOCTYPE html>\n<html>Sign in</html>")
        with pytest.raises(isotok.VocabularyError, match="HTML"):
            CLIPTokenizer(f"{url}/merges")
        (site / "merges").write_text("h i</w>\no hi</w>\n")
        assert CLIPTokenizer(f"{url}/merges")("ohi") == ["513"]
    with serve(site, CutShort) as url, pytest.raises(OSError, match="did not arrive"):
        CLIPTokenizer(f"{url}/merges?again")
