"""Published templates give transformers' text, and published models its ids."""

import pytest
from jinja2 import TemplateError

import isotok
from chat.samples import CHATS, ENDINGS, TEMPLATES, TOKENS, apply, model, reference, template


@pytest.mark.parametrize("name", TEMPLATES)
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
            if type(want) is TemplateError:
                assert str(refusal.value) == str(want).replace("\n", "\\n"), (label, ending)
    assert rendered >= 3
