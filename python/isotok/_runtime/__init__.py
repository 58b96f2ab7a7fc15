"""Runs a WebAssembly module in wasmtime, and moves bytes in and out."""
