"""A loopback server that answers as the Hugging Face hub does, with a folder's ORG/NAME folders."""

import hashlib
import json
from pathlib import Path

from runtimes import QuietHandler

COMMIT = "1" * 40
# What the models of the organisation "private" ask for.
TOKEN = "hf_made_up_for_the_tests"


class HubHandler(QuietHandler):
    def do_GET(self):
        parts = self.path.partition("?")[0].removeprefix("/api/models").strip("/").split("/")
        model = Path(self.directory, *parts[:2])
        file = model.joinpath(*parts[4:])
        if parts[0] == "private" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.answer(401, error="RepoNotFound")
        elif not model.is_dir():
            self.answer(404, error="RepoNotFound")
        elif self.path.startswith("/api/"):
            paths = (path.relative_to(model) for path in model.rglob("*") if path.is_file())
            siblings = [{"rfilename": path.as_posix()} for path in paths]
            listing = {"id": "/".join(parts[:2]), "sha": COMMIT, "siblings": siblings}
            self.answer(200, json.dumps(listing).encode())
        elif file.is_file():
            self.answer(200, file.read_bytes())
        else:
            self.answer(404, error="EntryNotFound")

    do_HEAD = do_GET

    def answer(self, status, body=b"", error=""):
        self.send_response(status)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Error-Code", error)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
