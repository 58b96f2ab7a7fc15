"""Copy the core's operations, flags, sizes, options, limits and messages to both hosts."""

import argparse
import ast
import json
import re
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SHARED, CORE = ROOT / "wasm-core/shared/src", ROOT / "wasm-core/isotok/src"
PYTHON, JAVASCRIPT = ROOT / "python/isotok/_runtime", ROOT / "js/src/runtime"


def constants(path: Path) -> dict[str, Any]:
    source = path.read_text()
    # Only the core needs an option's type.
    source = re.sub(r'\(("\w+"), OptionType::\w+\)', r"\1", source)
    found = re.findall(r"^pub const (\w+): [^=]+=\s+&?(.*?);$", source, re.MULTILINE | re.DOTALL)
    return {name: ast.literal_eval(value) for name, value in found}


def default_limits() -> dict[str, int]:
    block = (SHARED / "limits.rs").read_text().split("impl Default for Limits")[1].split("}")[0]
    fields = re.findall(r"(\w+): ([\d_]+)(?: << (\d+))?,", block)
    return {name: int(number) << int(shift or 0) for name, number, shift in fields}


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name.lower())


def literal(value: object) -> str:
    """The same in Python and in JavaScript."""
    if not isinstance(value, list):
        return json.dumps(value)
    return "[\n" + "".join(f"    {json.dumps(item)},\n" for item in value) + "]"


def fields_of(message: object) -> list[str]:
    return list(dict.fromkeys(re.findall(r"{(\w+)}", str(message))))


def python_message(name: str, message: object) -> str:
    parameters = ", ".join(f"{field}: object" for field in fields_of(message))
    prefix = "f" if parameters else ""
    return f"\ndef {name.lower()}({parameters}) -> str:\n    return {prefix}{message!r}\n"


def javascript_message(name: str, message: object) -> str:
    fields = fields_of(message)
    types = ", ".join(f"{field}: unknown" for field in fields)
    template = str(message).replace("{", "${")
    return (
        f"/** @type {{({types}) => string}} */\n"
        f"export const {camel_case(name)} = ({', '.join(fields)}) => `{template}`;"
    )


def generate() -> dict[Path, str]:
    protocol = constants(SHARED / "protocol.rs") | constants(SHARED / "hosts.rs")
    protocol["LOAD_OPTIONS"] = protocol.pop("OWN_LOAD_OPTIONS") + protocol["CLASS_OPTIONS"]
    protocol |= {f"DEFAULT_{name.upper()}": value for name, value in default_limits().items()}
    protocol["EMBEDDER_FILES"] = constants(CORE / "load/embedder.rs")["NAMES"]
    messages = constants(SHARED / "messages.rs")
    files = {
        PYTHON / "protocol.py": [f"{name} = {literal(value)}" for name, value in protocol.items()],
        PYTHON / "messages.py": [python_message(*message) for message in messages.items()],
        JAVASCRIPT / "protocol.js": [
            f"export const {name} = {literal(value)};" for name, value in protocol.items()
        ],
        JAVASCRIPT / "messages.js": [javascript_message(*message) for message in messages.items()],
    }
    texts = {}
    for path, lines in files.items():
        note = "Written by scripts/generate_protocol.py, mostly from wasm-core/shared/src."
        header = f'"""{note}"""' if path.suffix == ".py" else f"// {note}"
        texts[path] = "\n".join([header, "", *lines]).rstrip() + "\n"
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    for path, text in generate().items():
        if not check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path.relative_to(ROOT)} is stale; run scripts/generate_protocol.py")


if __name__ == "__main__":
    main()
