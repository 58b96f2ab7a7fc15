"""`isotok pack`."""

import gzip
from pathlib import Path

import click

from isotok import Tokenizer
from isotok._cli.options import with_tokenizer


@click.command()
@with_tokenizer
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The file to write. A name that ends in .gz has it gzipped.",
)
@click.option("--overwrite", is_flag=True, help="Replace that file if it exists.")
def pack(tokenizer: Tokenizer, out: Path, overwrite: bool) -> None:
    """Write a tokenizer as one small file that loads quickly.

    The file has the chat templates too, and -t and load open it.

    Example: isotok pack -t models/qwen3 --out qwen3.isotok
    """
    # Importing urllib would slow every other command's start.
    from isotok._files.download import keep

    if out.exists() and not (overwrite and out.is_file()):
        cure = "give --overwrite to replace it" if out.is_file() else "it is no regular file"
        raise click.UsageError(f"{out} exists; {cure}.")
    packed = tokenizer.pack()
    keep(gzip.compress(packed, mtime=0) if out.suffix == ".gz" else packed, out.resolve())
