import contextlib
import shutil
import tempfile
from pathlib import Path

import pytest

from helpers.js_tools import TOOLS, require_tools
from helpers.npm_package import install_tarball
from helpers.runtimes import chromium


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A project with nothing but the package."""
    require_tools()
    project = tmp_path_factory.mktemp("installed")
    install_tarball(tmp_path_factory.mktemp("clone"), project)
    return project


@pytest.fixture
def make_app(installed):
    """Makes a user's project. It lies below the tools, since Turbopack follows no link to them."""
    with contextlib.ExitStack() as stack:

        def make(workspace="."):
            folder = tempfile.TemporaryDirectory(prefix="app-", dir=TOOLS / workspace)
            app = Path(stack.enter_context(folder))
            shutil.copytree(installed / "node_modules", app / "node_modules")
            shutil.copytree(Path(__file__).parent / "app", app, dirs_exist_ok=True)
            (app / "package.json").write_text('{"type": "module"}')
            (app / "model").mkdir()
            (app / "model/merges.txt").write_text("a b")
            return app

        yield make


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
