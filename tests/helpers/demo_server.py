"""A running `isotok demo`, and requests to it."""

import contextlib
import http.client
import subprocess
from urllib.parse import urlsplit

from helpers.paths import ROOT
from helpers.processes import COMMAND


@contextlib.contextmanager
def started(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout
        finally:
            process.terminate()


@contextlib.contextmanager
def demo(command=COMMAND, **options):
    """The URL that a running demo prints."""
    with started([*command, "demo", "--port", "0", "--no-open"], **options) as output:
        yield output.readline().split()[1]


def get(url, path, method="GET"):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def assert_serves_the_whole_site(url, root=ROOT):
    sources = [*root.glob("web-demo/**/*.*"), *root.glob("js/src/**/*.js")]
    files = {
        "/web-demo/": "web-demo/index.html",
        "/js/assets/isotok.wasm": "python/isotok/isotok.wasm",
        "/js/assets/chat.wasm": "python/isotok/chat.wasm",
        "/js/assets/cl100k.bin": "python/isotok/vocabularies/cl100k.bin",
        "/js/assets/o200k.bin": "python/isotok/vocabularies/o200k.bin",
        "/js/assets/clip.bin": "python/isotok/vocabularies/clip.txt.gz",
        "/js/assets/gpt2.bin": "python/isotok/vocabularies/gpt2.txt.gz",
        **{f"/{p.relative_to(root).as_posix()}": p for p in sources if p.name[0] != "."},
    }
    for path, file in files.items():
        status, _, body = get(url, path)
        assert status == 200, path
        assert body == (root / file).read_bytes(), path
