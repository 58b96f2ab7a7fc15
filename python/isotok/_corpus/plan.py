"""Divides files into tasks, without reading them."""

from isotok._corpus.job import File, Options, Piece, Task

# Enough tasks for a large machine, each long enough to be worth its files.
_WANTED_TASKS = 128
_SHARD_SIZES = (8 << 20, 256 << 20)


def usual_shard_size(files: list[File]) -> int:
    wanted = 1 << (sum(file.size for file in files) // _WANTED_TASKS).bit_length()
    return min(max(wanted, _SHARD_SIZES[0]), _SHARD_SIZES[1])


def plan(files: list[File], options: Options, is_cuttable: bool) -> list[Task]:
    tasks: list[Task] = []
    room, size = 0, options.shard_size
    for file in files:
        step = size if _is_divisible(file, options, is_cuttable) else max(file.size, 1)
        for start in range(0, file.size, step):
            stop = min(start + step, file.size)
            if stop - start > room:
                tasks.append(Task(len(tasks), []))
                room = size
            tasks[-1].pieces.append(Piece(file, start, stop))
            room -= stop - start
    return tasks


def _is_divisible(file: File, options: Options, is_cuttable: bool) -> bool:
    if file.compression or file.format in ("csv", "tsv"):
        return False
    if file.format == "text" and not options.delimiter:
        # Only a task that holds all of a document can take it back.
        return is_cuttable and not options.skip_bad
    return True
