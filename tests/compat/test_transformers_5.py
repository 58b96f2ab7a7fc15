"""Runs the tests of isotok.compat.transformers again, with version 5 first on the path."""

import os
from pathlib import Path

import pytest

from helpers.paths import TRANSFORMERS_5
from helpers.processes import run_python

pytestmark = pytest.mark.download


@pytest.mark.skipif(
    not TRANSFORMERS_5.exists(), reason="needs transformers 5, which .ci/run installs"
)
def test_with_version_5():
    script = """
        import sys, pytest, transformers
        assert transformers.__version__.startswith("5.")
        sys.stdout = sys.stderr
        sys.exit(pytest.main(["-q", "--all", "-p", "no:cacheprovider", *sys.argv[1:]]))
    """
    tests = sorted(set(Path(__file__).parent.glob("test_transformers*.py")) - {Path(__file__)})
    path = os.pathsep.join(filter(None, [str(TRANSFORMERS_5), os.environ.get("PYTHONPATH")]))
    run_python(script, *tests, PYTHONPATH=path)
