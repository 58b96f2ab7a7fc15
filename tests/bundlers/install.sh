#!/usr/bin/env bash
# Installs the bundlers and runtimes that these tests try. They take 1.5 GB, so they stay out of the
# clone's node_modules, which the quick tests need.
set -euo pipefail
source="$(dirname "$0")/tools"
tools="$HOME/.cache/isotok/js-tools"
cmp --quiet "$source/package-lock.json" "$tools/installed.json" && exit
mkdir -p "$tools"
cp -r "$source/." "$tools"
# No package needs its script, and that of onnxruntime-node would download CUDA's libraries.
npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund
cp "$source/package-lock.json" "$tools/installed.json"
