"""Build the modules in python/isotok, to the same bytes on any Linux machine and in any folder."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import wasmtime

ROOT = Path(__file__).resolve().parents[1]
RUST = "1.96.0"
TARGET = "wasm32-unknown-unknown"
INSTALLED = Path.home() / ".cache/isotok/rust-1.96"


class Module(NamedTuple):
    path: Path
    package: str
    stack: int
    """Bytes. They count towards each instance's memory, and only templates recurse on input."""


MODULES = [
    Module(ROOT / "python/isotok/isotok.wasm", "isotok-abi", 1 << 18),
    Module(ROOT / "python/isotok/chat.wasm", "isotok-abi-chat", 1 << 20),
]


def is_matching(rustc: Path) -> bool:
    def ask(*arguments: str) -> str:
        return subprocess.run([rustc, *arguments], capture_output=True, text=True).stdout.strip()

    return (
        rustc.exists()
        and ask("--version").startswith(f"rustc {RUST} ")
        and Path(ask("--print", "target-libdir", "--target", TARGET)).is_dir()
    )


def find_toolchain() -> Path | None:
    """The folder of a matching compiler, if this machine has one."""
    candidates = [INSTALLED / "bin/rustc", Path(shutil.which("rustc") or INSTALLED / "bin/rustc")]
    return next((rustc.parent for rustc in candidates if is_matching(rustc)), None)


def install_toolchain() -> Path:
    if not shutil.which("micromamba"):
        sys.exit(f"needs Rust {RUST} with the target {TARGET}, or micromamba to install it")
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(INSTALLED)]
    packages = [f"rust={RUST}", f"rust-std-{TARGET}={RUST}"]
    subprocess.run([*create, "--channel", "conda-forge", *packages], check=True)
    return INSTALLED / "bin"


def build(module: Module, workspace: Path, *, names: bool = False) -> bytes:
    tools = find_toolchain() or install_toolchain()
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    environment = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [tools / "cargo", "fetch", "--locked"], cwd=workspace, env=environment, check=True
    )
    flags = [
        "-Ctarget-feature=+simd128",
        # Code that is not marked `inline` seldom runs. With less of it copied, a module is a
        # quarter smaller, and so is the time to compile it on the first start.
        "-Cllvm-args=-inline-threshold=25",
        # The loops that matter use vectors by hand. The others would only grow.
        "-Cno-vectorize-loops",
        # Rewriting a loop's addresses adds instructions in WebAssembly, and saves none.
        "-Cllvm-args=-disable-lsr",
        f"-Cstrip={'debuginfo' if names else 'symbols'}",
        # The linker would otherwise write each function's index and each address in five bytes.
        "-Clink-arg=--compress-relocations",
        f"-Clink-arg=-zstack-size={module.stack}",
        *(f"--remap-path-prefix={path}=/crates" for path in cargo_home.glob("registry/src/*")),
        f"--remap-path-prefix={workspace}=/isotok",
    ]
    environment["CARGO_ENCODED_RUSTFLAGS"] = "\x1f".join(flags)
    environment["CARGO_TARGET_DIR"] = str(workspace / "target")
    command = ["build", "--locked", "--target", TARGET]
    command += ["--release", "--package", module.package]
    subprocess.run([tools / "cargo", *command], cwd=workspace, env=environment, check=True)
    name = f"{module.package.replace('-', '_')}.wasm"
    return (workspace / "target" / TARGET / "release" / name).read_bytes()


def check() -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve() / "elsewhere"
        shutil.copytree(ROOT / "wasm-core", copy, ignore=shutil.ignore_patterns("target"))
        for module in MODULES:
            built, name = build(module, copy), module.path.name
            if built != module.path.read_bytes():
                sys.exit(f"{name} is not what the source builds; run scripts/build_module.py")
            if wasmtime.Module(wasmtime.Engine(), built).imports:
                sys.exit(f"{name} has imports")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("--names", action="store_true", help="keep function names, for profilers")
    arguments = parser.parse_args()
    if arguments.check:
        check()
    else:
        for module in MODULES:
            module.path.write_bytes(build(module, ROOT / "wasm-core", names=arguments.names))


if __name__ == "__main__":
    main()
