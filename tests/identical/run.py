"""Prints the outcomes of a folder's cases.json in wasmtime. The twin of run.js."""

import functools
import hashlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path

import wasmtime

import isotok

FOLDER = Path(sys.argv[1])


def watch_instances():
    """A set that gains the SHA-256 of the module behind each new instance."""
    digests, instantiated = {}, set()
    compile_, instantiate = wasmtime.Module.__init__, wasmtime.Instance.__init__

    def watched_compile(module, engine, wasm):
        compile_(module, engine, wasm)
        digests[module] = hashlib.sha256(wasm).hexdigest()

    def watched_instantiate(instance, store, module, imports):
        instantiate(instance, store, module, imports)
        instantiated.add(digests[module])

    wasmtime.Module.__init__, wasmtime.Instance.__init__ = watched_compile, watched_instantiate
    return instantiated


def revive(value):
    match value:
        case {"$bytes": name}:
            return (FOLDER / name).read_bytes()
        case {"$repeat": [text, times]}:
            return text * times
        case {"$bigint": digits}:
            return int(digits)
        case dict():
            return {key: revive(item) for key, item in value.items()}
        case list():
            return list(map(revive, value))
    return value


def plain(value):
    if isinstance(value, isotok.Batch):
        return {"ids": plain(value.ids), "offsets": plain(value.offsets), "rows": list(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, bytes)):
        return list(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


@functools.cache
def load(key):
    source, options = revive(json.loads(key))
    if "limits" in options:
        options["limits"] = isotok.Limits(**options["limits"])
    if isinstance(source, dict) and "$train" in source:
        return isotok.train(source["$train"], **options)
    return isotok.load(source, **options)


def call(target, case):
    value = getattr(target, case["method"]) if "method" in case else None
    if callable(value):
        value = value(*revive(case.get("args", [])), **revive(case.get("options", {})))
    return [call(value, step) for step in case["then"]] if "then" in case else value


def outcome(case):
    try:
        value = call(load(json.dumps([case["source"], case.get("load", {})])), case)
    except Exception as error:
        return {"error": type(error).__name__, "message": str(error)}
    return {"value": plain(value)}


modules = watch_instances()
outcomes = list(map(outcome, json.loads((FOLDER / "cases.json").read_bytes())))
print(json.dumps({"outcomes": outcomes, "modules": sorted(modules)}))
