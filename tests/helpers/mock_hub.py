"""A loopback server that answers as the Hugging Face hub does, with a folder's ORG/NAME folders."""

import contextlib
import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from helpers.runtimes import QuietHandler

COMMIT = "1" * 40
# What the models of the organisation "private" ask for.
TOKEN = "hf_made_up_for_the_tests"
REVISIONS = ["main", "refs/pr/1"]


@dataclass
class HubState:
    """What a test can change while the server runs, and what it can see."""

    commit: str = COMMIT
    is_gated: bool = False
    """Anyone may list the files, but a download needs the token."""
    failures: dict = field(default_factory=dict)
    """By a part of the URL: the status and headers of the next answers. Status 0 hangs up."""
    obeys_ranges: bool = True
    files_at: str = ""
    """The address of another server, to which a request for a GGUF file is sent on."""
    sent: int = 0
    """The bytes of GGUF files."""
    requests: list = field(default_factory=list)
    """The path and the Authorization header of each."""


class HubHandler(QuietHandler):
    def __init__(self, *arguments, state=None, **options):
        self.state = state or HubState()
        super().__init__(*arguments, **options)

    def do_GET(self):
        state, is_api = self.state, self.path.startswith("/api/")
        state.requests.append((self.path, self.headers["Authorization"]))
        path = self.path.partition("?")[0].removeprefix("/api/models").strip("/")
        parts = [unquote(part) for part in path.split("/")]
        model = Path(self.directory, *parts[:2])
        file = model.joinpath(*parts[4:])
        has_token = self.headers["Authorization"] == f"Bearer {TOKEN}"
        failures = [left for part, left in state.failures.items() if part in self.path and left]
        if failures:
            status, headers = failures[0].pop(0)
            if status:
                self.answer(status, headers=headers)
        elif parts[0] == "private" and not has_token:
            self.answer(401, error="RepoNotFound")
        elif not model.is_dir():
            self.answer(404, error="RepoNotFound")
        elif parts[3:] and parts[3] not in [*REVISIONS, state.commit]:
            self.answer(404, error="RevisionNotFound")
        elif is_api and file.is_dir():
            self.answer(200, json.dumps(self.listing(parts, model, file)).encode())
        elif state.is_gated and not has_token and not is_api:
            self.answer(401, error="GatedRepo")
        elif file.is_file() and file.suffix == ".gguf":
            self.answer_in_part(file)
        elif file.is_file():
            self.answer(200, file.read_bytes())
        else:
            self.answer(404, error="EntryNotFound")

    do_HEAD = do_GET

    def listing(self, parts, model, folder):
        files = {it.relative_to(model).as_posix(): it for it in folder.rglob("*") if it.is_file()}
        if parts[2:3] == ["tree"]:
            return [
                {"type": "file", "path": name, "size": file.stat().st_size, "oid": "0" * 40}
                for name, file in files.items()
            ]
        siblings = [{"rfilename": name} for name in files]
        return {"id": "/".join(parts[:2]), "sha": self.state.commit, "siblings": siblings}

    def answer_in_part(self, file):
        size, state = file.stat().st_size, self.state
        if state.files_at:
            headers = {"Location": state.files_at + self.path, "X-Linked-Size": str(size)}
            return self.answer(302, headers=headers)
        wanted = state.obeys_ranges and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        start, end = (int(wanted[1]), min(int(wanted[2]) + 1, size)) if wanted else (0, size)
        if start >= size:
            return self.answer(416)
        headers = {"Content-Range": f"bytes {start}-{end - 1}/{size}"} if wanted else {}
        self.answer(206 if wanted else 200, headers={**headers, "Content-Length": str(end - start)})
        with file.open("rb") as content, contextlib.suppress(ConnectionError):
            for at in range(content.seek(start), end if self.command == "GET" else start, 1 << 16):
                state.sent += self.wfile.write(content.read(min(1 << 16, end - at)))
        return None

    def answer(self, status, body=b"", error="", headers=None):
        self.send_response(status)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", self.state.commit)
        self.send_header("X-Error-Code", error)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
