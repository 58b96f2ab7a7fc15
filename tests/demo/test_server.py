"""`isotok demo` serves the page's files, and nothing else."""

import os
import re
import socket
import subprocess

import pytest

from helpers.demo_server import assert_serves_the_whole_site, demo, get, started
from helpers.processes import COMMAND
from isotok._cli.demo_server import Server


@pytest.fixture(scope="module")
def url():
    with demo() as url:
        yield url


def test_serves_from_the_clone(url):
    assert_serves_the_whole_site(url)


@pytest.mark.parametrize("path", ["/", "/web-demo", "/?from=bookmark"])
def test_short_addresses_lead_to_the_page(url, path):
    status, headers, _ = get(url, path)
    assert (status, headers["Location"]) == (302, "/web-demo/")


@pytest.mark.parametrize(
    "path", ["/README.md", "/js/src/", "/web-demo/../README.md", "/web-demo/%2e%2e/README.md"]
)
def test_serves_nothing_else(url, path):
    assert get(url, path)[0] == 404


def test_the_worker_gets_the_pages_policy(url):
    page = get(url, "/web-demo/")[2].decode()
    [policy] = re.findall(r'"Content-Security-Policy" content="(.*?)"', page)
    assert policy.startswith("default-src 'none';")
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    hub = {"https://huggingface.co", "https://*.huggingface.co", "https://*.hf.co"}
    assert sources == {"'none'", "'self'", "'wasm-unsafe-eval'", *hub}
    headers = get(url, "/web-demo/worker.js", "HEAD")[1]
    assert headers["Content-Security-Policy"] == f"{policy}; frame-ancestors 'none'"


def test_listens_on_loopback_only():
    with Server(0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"


def test_a_busy_port_fails_in_one_line():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        command = [*COMMAND, "demo", "--no-open", "--port", port]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(rf"isotok: cannot listen on 127.0.0.1:{port}: .*--port\n", result.stderr)


def test_opens_the_page_in_the_users_browser():
    env = {**os.environ, "BROWSER": "echo opened %s"}
    with started([*COMMAND, "demo", "--port", "0"], env=env) as output:
        url = output.readline().split()[1]
        assert output.readline() == f"opened {url}\n"
