"""The rules that the tests themselves follow."""

import ast

import pytest

from helpers.paths import ROOT

TESTS = ROOT / "tests"
MODULES = sorted(TESTS.rglob("*.py"))


def is_for_pytest(name):
    return name.startswith("test_") or name == "conftest"


def imported_test_files(source):
    """The test files and conftests that any form of `import` in the source names."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
    return [part for name in names for part in name.split(".") if is_for_pytest(part)]


@pytest.mark.parametrize(
    "line",
    [
        "import cli.test_commands",
        "from cli import test_commands",
        "from . import test_commands",
        "def later():\n    from cli.test_commands import run",
    ],
)
def test_each_form_of_import_is_found(line):
    assert imported_test_files(line) == ["test_commands"]


def test_no_test_file_is_imported():
    """An import would bring that file's skips along, and tie both files' changes together."""
    found = {path: imported_test_files(path.read_bytes()) for path in MODULES}
    assert len(found) > 100
    assert not {path: names for path, names in found.items() if names}, "move it to helpers/"


def test_helpers_are_in_one_package():
    # reference/ has the plain tokenizers, and identical/ the programs that run its table.
    homes = [TESTS / name for name in ("helpers", "reference", "identical")]
    helpers = [path for path in MODULES if not is_for_pytest(path.stem) and path.stem != "__init__"]
    assert [path for path in helpers if path.parent not in homes] == []
