"""`isotok demo`."""

import threading

import click


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8077,
    show_default=True,
    help="The port on 127.0.0.1; 0 picks a free one.",
)
@click.option("--no-open", is_flag=True, help="Print the address without opening a browser.")
def demo(port: int, no_open: bool) -> None:
    """Explore tokens in a browser.

    Serves a page to this machine only, until Ctrl+C. Your text never leaves the browser.

    Example: isotok demo --port 9000 --no-open
    """
    # Importing these would slow every other subcommand.
    import webbrowser

    from isotok._cli.demo_server import HOST, PAGE, Server

    try:
        server = Server(port)
    except OSError as error:
        raise click.ClickException(
            f"cannot listen on {HOST}:{port}: {error.strerror}; choose another port with --port"
        ) from error
    with server:
        url = f"http://{HOST}:{server.server_address[1]}{PAGE}"
        click.echo(f"Serving {url} (Ctrl+C stops)")
        if not no_open:
            # Some browsers return only when they quit, and they need the server until then.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()
