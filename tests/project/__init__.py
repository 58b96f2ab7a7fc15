"""The packages, the docs and the generated files."""
