"""Published templates give transformers' text, and published models its ids."""

import pytest

import isotok
from helpers.chats import ALL_TEMPLATES, CHATS, ENDINGS, TOKENS, apply, model, reference, template
from helpers.hub import hub_file
from helpers.marks import FULL
from helpers.reference_5 import TemplateRefusal

pytestmark = pytest.mark.slow

# With tokens that swallow spaces, tokens found after the normalizer, and a start marker.
MODELS = ["smollm2", "phi-3-mini", "deepseek-v3", "llama3.1", "qwen3"]
MODELS += ["command-r-plus", "gemma3", "llama3", "mistral-nemo", "qwen2.5"]


@pytest.mark.parametrize("name", ALL_TEMPLATES)
def test_text_is_that_of_transformers(name):
    tok, theirs, rendered = model("smollm2"), reference("smollm2"), 0
    for label, chat in CHATS.items():
        for ending in ENDINGS:
            options = {**chat, **ending, **TOKENS, "template": template(name)}
            want = apply(theirs, **options)
            if isinstance(want, str):
                assert tok.render_chat(**options) == want, (label, ending)
                rendered += 1
                continue
            with pytest.raises(isotok.InputError) as refusal:
                tok.render_chat(**options)
            if type(want) is TemplateRefusal:
                assert str(refusal.value) == str(want).replace("\n", "\\n"), (label, ending)
    assert rendered >= 3


@pytest.mark.parametrize("name", MODELS if FULL else MODELS[:5])
def test_ids_are_those_of_transformers(name):
    tok, theirs, compared = model(name), reference(name), 0
    for label, chat in CHATS.items():
        for ending in ENDINGS:
            want = apply(theirs, **chat, **ending, tokenize=True)
            if isinstance(want, list):
                assert tok.encode_chat(**chat, **ending) == want, (label, ending)
                compared += 1
    assert compared >= 20


@pytest.mark.parametrize("name", ["llama2", "mistral-v0.1"])
def test_a_prefix_space_after_a_marker_is_that_of_transformers(name):
    for source in map(template, ["mistral-nemo", "gemma3"]):
        options = {**CHATS["answered"], **TOKENS, "template": source}
        assert model(name).encode_chat(**options) == apply(
            reference(name), **options, tokenize=True
        )


@pytest.mark.download
def test_a_model_gives_the_same_reply():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    repo = "HuggingFaceTB/SmolLM2-135M-Instruct"
    hub_file(repo, "model.safetensors")
    network = transformers.AutoModelForCausalLM.from_pretrained(repo)
    tok, theirs = isotok.from_pretrained(repo), transformers.AutoTokenizer.from_pretrained(repo)
    messages = [{"role": "user", "content": "What is the capital of France?"}]

    def reply(ids):
        row = network.generate(torch.tensor([ids]), max_new_tokens=8, do_sample=False)[0]
        return row[len(ids) :].tolist()

    ours = tok.decode(reply(tok.encode_chat(messages, add_generation_prompt=True)))
    want = theirs.decode(reply(theirs.apply_chat_template(messages, add_generation_prompt=True)))
    assert ours == want
    assert "Paris" in ours
