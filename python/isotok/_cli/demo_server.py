"""Serves the demo. A URL is a key in a fixed table, and never becomes a path."""

import contextlib
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from isotok._files.shipped import CHAT_MODULE_PATH, MODULE_PATH
from isotok._runtime.protocol import SHIPPED_VOCABULARIES

HOST = "127.0.0.1"
PAGE = "/web-demo/"
# The page repeats this in a meta element, which does not govern its worker.
POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; "
    "connect-src 'self' https://huggingface.co https://*.huggingface.co https://*.hf.co; "
    "style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
TYPES = {
    ".bin": "application/octet-stream",
    ".css": "text/css; charset=utf-8",
    ".gz": "application/octet-stream",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


def site_files() -> dict[str, Path]:
    package = MODULE_PATH.parent
    # An editable install runs from the clone, which has no copy inside the package.
    root = package / "_site" if (package / "_site").is_dir() else package.parents[1]
    sources = [*root.glob("web-demo/**/*"), *root.glob("js/src/**/*.js")]
    vocabularies = [package / "vocabularies" / file for _, file in SHIPPED_VOCABULARIES]
    return {
        PAGE: root / "web-demo/index.html",
        **{f"/{p.relative_to(root).as_posix()}": p for p in sources if p.suffix in TYPES},
        "/js/assets/isotok.wasm": MODULE_PATH,
        "/js/assets/chat.wasm": CHAT_MODULE_PATH,
        **{f"/js/assets/{p.name.partition('.')[0]}.bin": p for p in vocabularies},
    }


FILES = site_files()


class Handler(BaseHTTPRequestHandler):
    def handle(self) -> None:
        # A closed tab hangs up in the middle of a download.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        url = self.path.partition("?")[0]
        if file := FILES.get(url):
            self.reply(HTTPStatus.OK, {"Content-Type": TYPES[file.suffix]}, file.read_bytes())
        elif url in ("/", PAGE.rstrip("/")):
            self.reply(HTTPStatus.FOUND, {"Location": PAGE})
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    do_HEAD = do_GET

    def reply(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in {
            **headers,
            "Content-Length": str(len(body)),
            "Content-Security-Policy": POLICY,
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-cache",
        }.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    # On Windows this option would share a port that is in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), Handler)
