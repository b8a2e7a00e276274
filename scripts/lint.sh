#!/bin/sh
# Checks style, types and layers. Run it from the project's folder.
set -eu
run() { uv run --group lint --no-sync "$@"; }
uv sync --quiet --locked --group lint
run ruff check
run ruff format --check
run gdlint blender_addon/engine_scripts

# The two packages import each other through a parent that the repository does not have.
mkdir -p build/lint/undercroft
touch build/lint/undercroft/__init__.py
for package in generator blender_addon; do
  ln -sfn "../../../$package" "build/lint/undercroft/$package"
done
MYPYPATH=build/lint run mypy -p undercroft -p scripts
PYTHONPATH=build/lint run lint-imports
