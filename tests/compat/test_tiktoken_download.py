"""`load_tiktoken_bpe` with a URL, from a server on loopback."""

import hashlib

import pytest

import isotok
from helpers.openai_files import ranks_file
from helpers.runtimes import QuietHandler, serve
from isotok.compat.tiktoken.load import load_tiktoken_bpe

NAME = "r50k_base"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Sends `body`, of which it announces `length` bytes, and counts the requests."""

    class Handler(QuietHandler):
        body = ranks_file(NAME).read_bytes()
        length, status, requests = None, 200, 0

        def do_GET(self):
            Handler.requests += 1
            self.send_response(self.status if self.path == f"/{NAME}.tiktoken" else 404)
            self.send_header("Content-Length", self.length or len(self.body))
            self.end_headers()
            self.wfile.write(self.body)

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / "cache"))
    with serve(tmp_path, Handler) as url:
        url, sha256 = f"{url}/{NAME}.tiktoken", hashlib.sha256(Handler.body).hexdigest()
        Handler.kept = tmp_path / "cache" / hashlib.sha1(url.encode()).hexdigest()
        Handler.load = lambda: load_tiktoken_bpe(url, sha256)
        yield Handler


def test_a_file_is_downloaded_once_to_tiktokens_place(server, tiktoken):
    assert server.load() == server.load() == tiktoken._mergeable_ranks
    assert server.requests == 1
    assert [*server.kept.parent.iterdir()] == [server.kept]

    server.kept.write_bytes(server.body[:1000])
    server.load()
    assert server.kept.read_bytes() == server.body


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        ({"length": 10**7}, OSError, "bytes did not arrive"),
        ({"body": b"IQ== 0\n"}, isotok.VocabularyError, "SHA-256"),
        ({"body": b"<html>Log in</html>"}, isotok.VocabularyError, "SHA-256"),
        ({"status": 503}, OSError, "cannot download .* 503"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(server, fault, error, message):
    for name, value in fault.items():
        setattr(server, name, value)
    with pytest.raises(error, match=message):
        server.load()
    assert not server.kept.parent.exists()


def test_the_cache_can_be_turned_off(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    monkeypatch.chdir(tmp_path)
    server.load()
    assert not [*tmp_path.iterdir()]
