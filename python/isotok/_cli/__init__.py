"""The `isotok` command. Each subcommand has a file of its own and is listed here."""

import hashlib
import sys
from typing import NoReturn

import click

import isotok
from isotok._cli.chat import chat
from isotok._cli.check import check
from isotok._cli.corpus import corpus
from isotok._cli.count import count
from isotok._cli.decode import decode
from isotok._cli.demo import demo
from isotok._cli.encode import encode
from isotok._cli.pack import pack
from isotok._cli.show import show
from isotok._cli.train import train
from isotok._files.shipped import MODULE_PATH
from isotok._visible import visible


def print_version(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        digest = hashlib.sha256(MODULE_PATH.read_bytes()).hexdigest()
        click.echo(f"isotok {isotok.__version__} (module sha256 {digest})")
        context.exit()


@click.group(
    commands=[chat, check, corpus, count, decode, demo, encode, pack, show, train],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=print_version,
    help="Print the version and the WebAssembly module's SHA-256.",
)
def command() -> None:
    """Turn text into exactly the ids that a model was trained on, and back.

    \b
    Examples:
      isotok encode -t clip "a photo of a cat"
      isotok decode -t gpt2 15496 995
      isotok count -t gpt2 --file book.txt
      isotok show -t gpt2 "Tokenizers are odd"
      isotok chat -t MODEL --ids messages.json
      isotok check tokenizer.json
      isotok pack -t MODEL --out model.isotok
      isotok corpus -t gpt2 data/ --out tokens
      isotok train data/ --vocab-size 32768 --out my-tokenizer
    """


def fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"isotok: {visible(message)}", err=True)
    sys.exit(status)


def main() -> None:
    """Run the command, and report any failure in one line."""
    try:
        # click's own expansion would treat "*" and "~" in the text as file names on Windows.
        command.main(
            sys.argv[1:] or ["--help"], "isotok", standalone_mode=False, windows_expand_args=False
        )
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "isotok"
        fail(f"{error.format_message()} See '{path} --help'.", error.exit_code)
    except click.ClickException as error:
        fail(error.format_message(), error.exit_code)
    except (isotok.IsotokError, OSError) as error:
        fail(str(error))
    except click.Abort:
        sys.exit(130)
