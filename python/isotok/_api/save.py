"""Saving a tokenizer. The module makes the files, and says which of a folder's are in their way."""

import json
import os
from pathlib import Path

from isotok._files.offers import offers_of
from isotok._files.writing import write_all
from isotok._runtime import messages
from isotok._runtime.instance import Instance
from isotok._runtime.pool import Pool
from isotok._runtime.protocol import SAVE
from isotok._runtime.values import json_bytes


def save(pool: Pool, folder: str | os.PathLike[str]) -> None:
    if not isinstance(folder, (str, os.PathLike)) or not folder:
        raise TypeError(messages.not_a_path("folder"))
    path = Path(folder)
    existing = [offer.name for offer in offers_of(path, None)[0]] if path.is_dir() else []

    def job(instance: Instance) -> list[bytes]:
        instance.request(SAVE, [*pool.source.parts(), json_bytes(existing)])
        return instance.items()

    header, *contents = pool.run(job)
    plan = json.loads(header)
    write_all(path, dict(zip(plan["write"], contents, strict=True)), plan["aside"])
