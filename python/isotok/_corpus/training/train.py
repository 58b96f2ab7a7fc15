"""The steps of a training: find the files, count their pieces in tasks, and merge."""

import contextlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from isotok._api.tokenizer import Tokenizer
from isotok._api.train import Trainer
from isotok._corpus.reading.discover import Inputs, discover
from isotok._corpus.reading.fruitless import warn_of_fruitless
from isotok._corpus.reading.inputs import Name, check_unchanged
from isotok._corpus.reading.plan import plan_tasks
from isotok._corpus.reading.skipped import nothing_kept, skipped_lines
from isotok._corpus.running.runner import Runner
from isotok._corpus.training.task import Job, Tally, count_pieces
from isotok._errors import InputError

_SAMPLE_BYTES = 1 << 20
# Enough to share the work evenly. Each task's counts are added up on one core, so more cost time.
_TASKS_PER_WORKER = 8


class Trained(NamedTuple):
    tokenizer: Tokenizer
    inputs: Inputs
    documents: int
    pieces: int
    bytes_per_token: float
    skipped: list[bytes]
    """The lines of `skipped.jsonl`."""


def train_on_corpus(
    new_trainer: Callable[[], Trainer],
    inputs: Iterable[Name],
    out: Path,
    runner: Runner,
    on_merging: Callable[[int], object],
    **reading: Any,
) -> Trained:
    """`new_trainer` is pickled for the workers, and `reading` has the options of `discover`."""
    with contextlib.closing(new_trainer()) as trainer:

        def add_up(result: tuple[list[bytes], Tally]) -> Tally:
            trainer.import_counts(result[0])
            return result[1]

        wanted = runner.local_workers and _TASKS_PER_WORKER * runner.local_workers
        untrained = Tokenizer(trainer.untrained)
        found = discover(untrained, inputs, out, wanted_tasks=wanted, **reading)
        source, files = found.source, found.files
        tasks = plan_tasks(source, files)
        job = Job(source, new_trainer, 1 + _SAMPLE_BYTES // max(len(tasks), 1))
        tallies = runner.gather(partial(count_pieces, job), tasks, add_up)
        check_unchanged(files, source.base)
        records = (record for tally in tallies for record in tally.skipped)
        skipped = list(skipped_lines(records, files, source.base))
        documents = sum(tally.documents for tally in tallies)
        if skipped and not documents:
            raise InputError(nothing_kept(len(skipped), skipped[0]))
        merged, pieces = trainer.merge(on_merging)
    warn_of_fruitless(found, tasks, (tally.fruitless for tally in tallies), stacklevel=2)
    tokenizer = Tokenizer(merged)
    return Trained(
        tokenizer,
        found,
        documents,
        pieces,
        _bytes_per_token(tokenizer, [text for tally in tallies for text in tally.sample]),
        skipped,
    )


def _bytes_per_token(tokenizer: Tokenizer, sample: list[bytes]) -> float:
    # A task's last text may end inside a character.
    texts = [text.decode(errors="replace") for text in sample]
    return sum(map(len, sample)) / len(tokenizer.encode_batch(texts).ids)
