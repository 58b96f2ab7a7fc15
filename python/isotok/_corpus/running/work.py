"""What a runner runs."""

from collections.abc import Callable
from typing import TypeVar

from isotok._corpus.reading.plan import Task
from isotok._corpus.reading.streams import Advance

T = TypeVar("T")
Kept = TypeVar("Kept")

Work = Callable[[Task, Advance], T]
"""It is pickled once for each worker, and its results are pickled back. Dask may repeat a task."""
