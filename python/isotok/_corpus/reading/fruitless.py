"""The warning for inputs that gave no document."""

import warnings
from collections.abc import Iterable, Sequence

from isotok._corpus.errors import some_paths
from isotok._corpus.reading.discover import Inputs
from isotok._corpus.reading.plan import Task


def warn_of_fruitless(
    inputs: Inputs, tasks: list[Task], by_task: Iterable[Sequence[int]], stacklevel: int
) -> None:
    """`by_task` has what `read_task` returned. A file may span several tasks, or be in none."""
    fruitful: set[int] = set()
    for task, numbers in zip(tasks, by_task, strict=True):
        fruitful |= {segment.file.number for segment in task.segments}.difference(numbers)
    paths = inputs.fruitless + [file.path for file in inputs.files if file.number not in fruitful]
    if paths:
        warnings.warn(f"found no document in {some_paths(paths)}", stacklevel=stacklevel + 1)
