"""A mistake that transformers lets pass, or explains badly, gets an error that names it."""

import re

import pytest

import isotok
from helpers.chats import ANSWER, ASK, call, parts, say

BYTES = isotok.load(b"#version: 0.2\n")
KNOWN_ROLES = (
    "{% for message in messages %}{% if message.role in ('user', 'assistant') %}"
    "{{ message.role }}: {{ message.content }}{% endif %}{{ eos_token }}{% endfor %}"
    "{% for tool in tools or [] %}{{ tool }}{% endfor %}{% set padding = 1 %}{{ padding }}"
)
ANY_ROLE = "{% for m in messages %}{{ m.role }}: {{ m.content }}{% endfor %}"


def render(messages=(ASK,), template=KNOWN_ROLES, **options):
    return BYTES.render_chat(messages, template=template, **options)


@pytest.mark.parametrize(
    ("template", "says"),
    [
        *((name, "this model has default") for name in ["tool_use", "tool use", "llama-3", ""]),
        ("User: {content}\nAssistant:", "there is no chat template"),
        *((path, "give what it holds") for path in ["chat.jinja", "a b/chat", r"C:\chat"]),
    ],
)
def test_a_text_that_is_no_template_does_not_become_the_prompt(template, says):
    tok = isotok.load({"merges.txt": b"#version: 0.2\n", "chat_template.jinja": b"{{ 1 }}"})
    with pytest.raises(isotok.InputError, match=says):
        tok.render_chat([ASK], template=template)
    assert tok.render_chat([ASK], template="default") == "1"


MEANT_AS_OPTIONS = """
    max_length maxLength maxlength max_len max_lenght truncation truncate padding paddign tokenize
    tokenise return_tensors return_tensor return_dict tokenizer_kwargs sanitize_control_tokens
    return_assistant_tokens_mask return_assistant_mask add_special add_special_tokens conversation
    add_generation_promt add_generation_prompts addGenerationPrompt ADD_GENERATION_PROMPT
    add_gen_prompt generation_prompt continue_last_message continue_final parse_special
    parse_specials tool Tools message document templates tempalte chat_template
"""
VARIABLES = """
    enable_thinking thinking thinking_budget reasoning_effort date_string tool_choice builtin_tools
    custom_tools xml_tools tools_in_user_message system_message add_vision_id citation_mode controls
    bos_token pad_token model_identity keep_past_thinking functions type roles text documents
"""


@pytest.mark.parametrize("name", MEANT_AS_OPTIONS.split())
def test_a_name_like_an_option_is_refused_unless_the_template_reads_it(name):
    with pytest.raises(TypeError, match=f"has no option {name}"):
        render(**{name: 5})
    assert render(template=f"{{{{ {name} }}}}", **{name: 5}) == "5"


def test_the_option_that_was_meant_is_named():
    with pytest.raises(TypeError, match="did you mean add_generation_prompt"):
        render(add_generation_promt=True)


def test_other_variables_need_not_be_read():
    assert render(**dict.fromkeys(VARIABLES.split())) == render()


@pytest.mark.parametrize(
    ("message", "says"),
    [
        ({"from": "human", "value": "Hi"}, "messages[1] has no role"),
        (say(None, "Hi"), "messages[1] has no role"),
        (say(1, "Hi"), "messages[1].role is an int"),
        (say("gpt", "Hi"), 'nothing of messages[1], whose role is "gpt"'),
        (say("User", parts("Hi")), 'whose role is "User"'),
        (say("", "Hi"), 'whose role is ""'),
        ({"role": "user", "value": "Hi"}, "messages[1] has no content"),
    ],
)
def test_a_message_is_not_lost(message, says):
    for method in (BYTES.render_chat, BYTES.encode_chat, BYTES.encode_chat_with_mask):
        with pytest.raises(isotok.InputError, match=re.escape(says)):
            method([ASK, message, ANSWER], template=KNOWN_ROLES)


def test_an_unusual_role_serves_where_it_is_printed():
    messages = [say("human", "Hi"), say("gpt", "")]
    assert render(messages, ANY_ROLE) == "human: Higpt: "
    with pytest.raises(isotok.InputError, match=r"nothing of messages\[1\]"):
        render(messages, "{{ messages[0].content }}")


@pytest.mark.parametrize(
    ("expression", "says"),
    [
        ("m.role + ': ' + m.reason + (m.other or '')", "messages[1] has no reason"),
        ("m.role + m['name']", "messages[1] has no name"),
        ("m.role + m.content", "messages[1].content is a list"),
        ("m.content.strip()", "messages[1].content is a list"),
        ("m.tool_calls[0].fn.name", "messages[1].tool_calls[0] has no fn"),
        ("'' + m.tool_calls[0].function.arguments", "tool_calls[0].function.arguments is a dict"),
        ("m.tool_calls[0].id + m.role", "messages[1].tool_calls[0].id is None"),
        ("m.role | items", "messages[1].role is a string"),
        ("m.role | from_json", "messages[1].role is a string"),
        ("'' + m.get('weight')", "messages[1].weight is an int"),
        ("'' + m.get('nothing')", "the last field that it read is in messages[1]"),
        ("'' + tools[0].name", "tools[0] has no name"),
        ("m.role + sep_token", "the variable sep_token is not set"),
    ],
)
def test_a_templates_error_names_the_message_and_the_field(expression, says):
    message = say("assistant", parts("Hi"), name=None, weight=1, tool_calls=[call({}, None)])
    source = (
        f"{{% macro show(m) %}}{{{{ {expression} }}}}{{% endmacro %}}{{{{ show(messages[1]) }}}}"
    )
    with pytest.raises(isotok.InputError, match=re.escape(says) + "$"):
        render([ASK, message], source, tools=[{}])
