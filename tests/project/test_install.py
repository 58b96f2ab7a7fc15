"""Installed outside the checkout, with no Rust, the package is whole and runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers.demo_server import assert_serves_the_whole_site, demo

pytestmark = pytest.mark.download

uv = pytest.importorskip("uv")

ROOT = Path(__file__).resolve().parents[2]
LIST_FILES = "import importlib.metadata as m; print(*(file.name for file in m.files('isotok')))"


@pytest.fixture
def run(tmp_path):
    folders = os.environ["PATH"].split(os.pathsep)
    rust_folders = [folder for folder in folders if shutil.which("rustc", path=folder)]
    # git may share a folder with Rust.
    if git := shutil.which("git"):
        (tmp_path / "git").symlink_to(git)
    path = [str(tmp_path), *(folder for folder in folders if folder not in rust_folders)]
    env = {**os.environ, "PATH": os.pathsep.join(path), "UV_SYSTEM_CERTS": "1"}
    env.pop("PYTHONPATH", None)

    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_installed_package_runs(form, run, tmp_path):
    installer, tree = uv.find_uv_bin(), ROOT
    if form != "git":
        run(installer, "build", "--python", sys.executable, f"--{form}", "-o", "dist", ROOT)
        [source] = (tmp_path / "dist").glob("isotok-*")
    elif shutil.which("git") and (ROOT / ".git").exists():
        source = f"isotok @ git+{ROOT.as_uri()}"
        # What is committed may differ from the working tree.
        tree = tmp_path / "committed"
        run("git", "clone", ROOT, tree)
    else:
        pytest.skip("needs git and a clone")
    run(installer, "venv", "--python", sys.executable, "env")
    run(installer, "pip", "install", "--python", "env", source)

    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    command = programs / "isotok"
    assert run(command, "encode", "-t", "clip", "a photo of a cat") == "320 1125 539 320 2368\n"
    assert "15496" in run(command, "show", "-t", "gpt2", "Hello world")
    files = set(run(programs / "python", "-c", LIST_FILES).split())
    assert {"py.typed", "LICENSE", "NOTICE", "gpt2.LICENSE", "clip.LICENSE"} <= files
    with demo([command], cwd=tmp_path, env={**os.environ, "PYTHONPATH": ""}) as url:
        assert_serves_the_whole_site(url, tree)
