#!/bin/sh
# Makes the pictures in docs/images. Run it from the project's folder. Needs blender, Xvfb and ImageMagick.
set -eu
shots=$(mktemp -d)
trap 'rm -rf "$shots"' EXIT
uv run undercroft build examples/crypt.toml -o "$shots/crypt.png" -o docs/images/crypt.svg
convert "$shots/crypt.png" -strip +dither -colors 255 docs/images/crypt.png
CI=1 uv run pytest tests/extension -k tutorial --pictures "$shots"
for name in start graph problem doors edits; do
  convert "$shots/$name.png" -crop 1400x900+0+0 +repage -strip "docs/images/$name.png"
done
