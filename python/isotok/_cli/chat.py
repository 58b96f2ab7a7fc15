"""`isotok chat`."""

import json
from typing import Any

import click

from isotok import IsotokError, Tokenizer
from isotok._cli.chat_reading import read_chats, read_template, read_tools
from isotok._cli.options import json_option, with_tokenizer
from isotok._cli.output import print_json, print_text

EPILOG = """CHAT is a file or the JSON itself. With none, or with -, standard input is read. It
holds a list of messages, or an object with "messages" and perhaps "tools". Several chats, such as
the lines of a JSONL file, are answered in turn."""


def read_variables(
    _context: click.Context, _option: click.Parameter, settings: tuple[str, ...]
) -> dict[str, Any]:
    variables = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals or not name.isidentifier():
            raise click.BadParameter(f"{setting!r} is not NAME=VALUE.")
        # As text, Python's False would be true.
        as_json = {"True": "true", "False": "false", "None": "null"}.get(value, value)
        try:
            variables[name] = json.loads(as_json)
        except (ValueError, RecursionError):
            variables[name] = value
    return variables


@click.command(epilog=EPILOG)
@with_tokenizer
@click.argument("source_of_chats", metavar="[CHAT]", default="-")
@click.option("--ids", is_flag=True, help="Print the ids.")
@click.option("--count", is_flag=True, help="Print the number of ids.")
@click.option("--mask", is_flag=True, help="Print the ids, and under them 1 for the assistant's.")
@click.option("--add-generation-prompt", is_flag=True, help="Start the assistant's next message.")
@click.option("--continue-final-message", is_flag=True, help="Leave the last message open.")
@click.option("--tools", metavar="FILE", help="A JSON list of the tools' schemas.")
@click.option("--template", metavar="FILE|NAME", help="A template in place of the model's usual.")
@click.option(
    "--var",
    "variables",
    multiple=True,
    callback=read_variables,
    metavar="NAME=VALUE",
    help="Set a variable of the template to JSON, or else to text. Can be repeated.",
)
@click.option("--parse-special", is_flag=True, help="Read markers in the messages too.")
@json_option("a string, an array of ids, a number, or an object with ids and mask")
def chat(
    tokenizer: Tokenizer,
    source_of_chats: str,
    *,
    ids: bool,
    count: bool,
    mask: bool,
    tools: str | None,
    template: str | None,
    variables: dict[str, Any],
    parse_special: bool,
    as_json: bool,
    **ending: bool,
) -> None:
    """Print a chat as the model reads it: the text, the ids or their number.

    Example: isotok chat -t MODEL --add-generation-prompt messages.json
    """
    if ids + count + mask > 1:
        raise click.UsageError("Give one of --ids, --count and --mask.")
    options = {**ending, **variables}
    if tools is not None:
        options["tools"] = read_tools(tools)
    if template is not None:
        options["template"] = read_template(template)

    def answer(chat: dict[str, Any]) -> Any:
        arguments = {**chat, **options}
        if mask:
            both = tokenizer.encode_chat_with_mask(**arguments, parse_special=parse_special)
            return dict(zip(("ids", "mask"), both, strict=True))
        if ids or count:
            encoded = tokenizer.encode_chat(**arguments, parse_special=parse_special)
            return len(encoded) if count else encoded
        return tokenizer.render_chat(**arguments)

    for place, one in read_chats(source_of_chats):
        try:
            result = answer(one)
        except (IsotokError, TypeError) as error:
            raise click.ClickException(f"{place}: {error}") from error
        if as_json or count:
            print_json(result)
        elif isinstance(result, str):
            print_text(result)
        else:
            for numbers in result.values() if mask else [result]:
                click.echo(" ".join(map(str, numbers)))
