"""tiktoken's encodings by name. A server on loopback stands for OpenAI's."""

import hashlib

import pytest
from click.testing import CliRunner

import isotok
from helpers.openai_files import ranks_file
from helpers.runtimes import QuietHandler, serve
from isotok._cli import command
from isotok._files import encodings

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
        monkeypatch.setattr(encodings, "ENCODINGS_URL", f"{url}/")
        key = hashlib.sha1(f"{url}/{NAME}.tiktoken".encode()).hexdigest()
        Handler.kept = tmp_path / "cache" / key
        yield Handler


def test_a_file_is_downloaded_once_to_tiktokens_place(server, tiktoken):
    with pytest.raises(isotok.VocabularyError, match="is not in the cache"):
        isotok.from_pretrained(NAME, local_files_only=True)
    for options in [{}, {}, {"local_files_only": True}]:
        tok = isotok.from_pretrained(NAME, **options)
    assert tok.encode("Hello world") == tiktoken.encode("Hello world")
    assert tok.special_tokens == {"<|endoftext|>": 50256}
    assert server.requests == 1
    assert [*server.kept.parent.iterdir()] == [server.kept]

    server.kept.write_bytes(server.body[:1000])
    isotok.from_pretrained(NAME)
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
        isotok.from_pretrained(NAME)
    assert not server.kept.parent.exists()


def test_the_cache_can_be_moved_or_turned_off(server, tmp_path, monkeypatch):
    isotok.from_pretrained(NAME, cache_dir=tmp_path / "other")
    assert (tmp_path / "other" / server.kept.name).is_file()
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    monkeypatch.chdir(tmp_path)
    isotok.from_pretrained(NAME)
    assert [path.name for path in tmp_path.iterdir()] == ["other"]


def test_the_command_takes_the_name(server, tiktoken):
    result = CliRunner().invoke(command, ["encode", "-t", NAME, "Hello world"])
    assert result.output.split() == [str(id_) for id_ in tiktoken.encode("Hello world")]
    with pytest.raises(isotok.VocabularyError, match="from_pretrained"):
        isotok.load(NAME)
