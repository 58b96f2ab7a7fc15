"""Random chats of every shape, in which a letter tells who wrote a text."""

from helpers.chats import TOOLS, call, parts, say

# No template prints these letters by itself.
BY_ASSISTANT, BY_OTHERS = "Ω", "Ж"


def _answer(rng, calls):
    message = {"role": "assistant"}
    texts = ["Ω", "Ω Ω.", " Ω\n", "<think>\nΩ\n</think>\n\nΩ"]
    content = rng.choice(["", "", None, rng.choice(texts)] if calls else [*texts * 2, "", "", None])
    if content is not None or rng.random() < 0.5:
        message["content"] = content
    if rng.random() < 0.3:
        message["reasoning_content"] = rng.choice(["Ω, Ω", "Ω", ""])
    if calls:
        message["tool_calls"] = calls
    return message


def _round_of_calls(rng, first_id, as_text):
    ids = [f"call{first_id + at:05}" for at in range(rng.choice([1, 1, 2, 3]))]
    choices = ['{"city": "Ω"}', "{}"] if as_text else [{"city": "Ω"}, {"city": "Ω", "days": 2}, {}]
    yield _answer(rng, [call(rng.choice(choices), id) for id in ids])
    for id in ids:
        yield say("tool", rng.choice(["Ж", "Ж Ж", ""]), name="get_weather", tool_call_id=id)


def random_chat(rng):
    """The arguments of a chat call. Many templates refuse some of the shapes."""
    has_calls, as_text = rng.random() < 0.6, rng.random() < 0.2
    messages = [say("system", rng.choice(["Ж.", "Ж.", ""]))] if rng.random() < 0.4 else []
    for _ in range(rng.randint(1, 3)):
        if not messages or rng.random() < 0.95:
            messages.append(say("user", rng.choice(["Ж?", "Ж Ж", " Ж\n", ""])))
        for _ in range(rng.choice([0, 1, 1, 2]) if has_calls else 0):
            messages += _round_of_calls(rng, len(messages), as_text)
        if rng.random() < 0.95:
            messages.append(_answer(rng, None))
    messages = messages[: len(messages) - rng.choice([0, 0, 1, 2])] or messages
    if rng.random() < 0.15:
        for message in messages:
            if isinstance(message.get("content"), str):
                message["content"] = parts(message["content"])
    chat = {"messages": messages, "add_generation_prompt": rng.random() < 0.25}
    if has_calls or rng.random() < 0.2:
        chat["tools"] = TOOLS[:1]
    if rng.random() < 0.5:
        chat["enable_thinking"] = rng.random() < 0.5
    return chat
