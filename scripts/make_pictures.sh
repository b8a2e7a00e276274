#!/bin/sh
# Makes the pictures in docs/images. Run it from the project's folder. Needs blender, Xvfb,
# chromium and ImageMagick.
set -eu
shots=$(mktemp -d)
trap 'rm -rf "$shots"' EXIT
for name in crypt tower painted dressed ruins hex planet island keep; do
  uv run undercroft build "examples/$name.toml" -o "$shots/$name.png"
done
uv run undercroft build examples/crypt.toml -o docs/images/crypt.svg
uv run undercroft build examples/tower.toml -o docs/images/tower.svg
(cd "$shots" && montage dressed.png ruins.png hex.png planet.png -tile 2x2 -geometry 960x+0+0 kits.png)
for name in crypt tower painted kits island keep; do
  convert "$shots/$name.png" -strip -depth 8 +dither -colors 255 "PNG8:docs/images/$name.png"
done
uv run undercroft build examples/keep.toml -o "$shots/eye.png" --view Mess
uv run undercroft build examples/keep.toml -o "$shots/rooms.png" --views
for name in eye rooms; do
  convert "$shots/$name.png" -strip -resize '1600x>' -quality 85 "docs/images/$name.jpg"
done
# Each of these is a page, the number of a spec on it, and the picture's name.
for it in heights:2:platforms heights:3:bridges landscapes:1:countryside; do
  page=${it%%:*} name=${it##*:} number=${it#*:}
  awk -v n="${number%:*}" '/^```/{on=0} on; /^```toml/{on=(++i==n)}' "docs/$page.md" >"$shots/$name.toml"
  uv run undercroft build "$shots/$name.toml" -o "$shots/$name.png"
  convert "$shots/$name.png" -resize 960x -strip +dither -colors 128 "PNG8:docs/images/$name.png"
done
uv run undercroft build examples/keep.toml -o "$shots/cavern.png" --view Cavern
convert "$shots/cavern.png" -strip -quality 85 docs/images/cavern.jpg
uv run undercroft batch examples/crypt.toml --seeds 1-8 -o "$shots/batch"
# Chromium will not start as root with its sandbox.
[ "$(id -u)" = 0 ] && set -- --no-sandbox || set --
chromium "$@" --headless --disable-gpu --disable-background-networking --window-size=1400,920 \
  --screenshot="$shots/report.png" "$shots/batch/report.html"
convert "$shots/report.png" -strip +dither -colors 255 PNG8:docs/images/report.png
CI=1 uv run pytest -n 0 tests/extension -k "tutorial or a_fill or floors or a_walk or a_kit or a_blockout or painting" --pictures "$shots"
for name in start graph problem doors edits sockets contradiction floors walk thumbnails handles dragging painting; do
  convert "$shots/$name.png" -crop 1400x900+0+0 +repage -strip "docs/images/$name.png"
done
