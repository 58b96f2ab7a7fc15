"""What several test files need, a module for each job. Tests import these, and never each other."""

import pkgutil

import pytest

# pytest shows the values in a failed `assert` only in the modules that it is told of.
pytest.register_assert_rewrite(*(f"{__name__}.{it.name}" for it in pkgutil.iter_modules(__path__)))
