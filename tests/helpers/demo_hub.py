"""A loopback proxy that answers in place of the hub and its file hosts, and connects to nothing.

The browser makes real requests to other origins, so the page's policy and CORS apply to them.
"""

import contextlib
import functools
import ssl
import subprocess
import threading
from dataclasses import dataclass, field

from helpers.mock_hub import HubHandler, HubState
from helpers.runtimes import program, serve

HUB = "huggingface.co"


@dataclass
class ProxyState(HubState):
    file_host: str = "cas-bridge.xethub.hf.co"
    """Where the hub sends a request for a file."""
    renamed: dict = field(default_factory=dict)
    hosts: list = field(default_factory=list)
    """That of each request."""
    hangs_at: str = ""
    """A part of the URLs whose answers stop after 2,000 bytes."""
    login_page: str = ""
    """A content type, with which every answer is a web page."""
    ended: threading.Event = field(default_factory=threading.Event)


class ProxyHandler(HubHandler):
    def __init__(self, *arguments, tls, **options):
        self.tls = tls
        super().__init__(*arguments, **options)

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        # The browser hangs up when it has read enough, or the user cancels.
        with contextlib.suppress(OSError), self.tls.wrap_socket(self.request, True) as tunnel:
            self.rfile, self.wfile = tunnel.makefile("rb"), tunnel.makefile("wb", buffering=0)
            self.handle_one_request()
        self.close_connection = True

    def do_GET(self):
        state, host = self.state, self.headers["Host"]
        state.hosts.append(host)
        old = next((name for name in state.renamed if f"/{name}/" in self.path), None)
        if state.login_page:
            self.answer(200, b"<html>Log in</html>", headers={"Content-Type": state.login_page})
        elif old:
            self.answer(307, headers={"Location": self.path.replace(old, state.renamed[old])})
        elif host == HUB and "/resolve/" in self.path and not state.is_gated:
            self.answer(302, headers={"Location": f"https://{state.file_host}{self.path}"})
        elif state.hangs_at and state.hangs_at in self.path:
            self.answer(200, b" " * 2000, headers={"Content-Length": "9999"})
            state.ended.wait()
        else:
            super().do_GET()

    def end_headers(self):
        self.send_header("Access-Control-Expose-Headers", "X-Error-Code, Content-Range")
        super().end_headers()


def self_signed(folder):
    """A server's TLS context, with a certificate that the browser has to be told to accept."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={HUB}"
    paths = ["-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *command.split(), *paths], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


@contextlib.contextmanager
def hub_proxy(folder, state):
    """The proxy's URL. The models are the folder's ORG/NAME folders."""
    with serve(
        folder, functools.partial(ProxyHandler, tls=self_signed(folder), state=state)
    ) as url:
        try:
            yield url
        finally:
            state.ended.set()
