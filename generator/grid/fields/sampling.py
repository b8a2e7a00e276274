"""Works out a field's number for cells."""

import zlib
from collections.abc import Iterator

import numpy as np

from ...common.arrays import Floats, Indices
from ...common.diagnostics import Diagnostic, GenerationError, bad, quote, refusal
from ...common.noise import even_noise
from ...common.seeds import Stream
from ..cells import spots_of
from ..spec import GridSpec
from .spec import MAX_VALUES, Field

_LARGEST_IMAGE = 2048
# The share of light in red, green and blue.
_LUMA = 0.2126, 0.7152, 0.0722


def field_at(spec: GridSpec, name: str, seed: int, positions: Indices) -> Floats:
    """The numbers of a field for these cells. In an endless grid they depend on no window."""
    field, spots = spec.fields[name], spots_of(spec, positions)
    noise = (
        even_noise(spots, field.size, Stream(seed, f"field/{name}"))
        if field.rough or field.kind == "noise"
        else 0
    )
    values = np.asarray(noise) if field.kind == "noise" else _plain(spec, name, positions, spots)
    if field.rough and field.kind != "noise":
        values = values + field.rough * (noise - 0.5)
    low, high = field.range
    return np.asarray(
        (values >= low) * 1.0 if low == high else ((values - low) / (high - low)).clip(0, 1).round(6)
    )


def field_problems(spec: GridSpec, name: str, field: Field) -> Iterator[Diagnostic]:
    """Finds what a field lacks."""
    subject = ("fields", name)
    if field.kind == "gradient" and (len(field.points) != 2 or len(set(field.points)) < 2):
        yield bad(
            (*subject, "points"),
            "A gradient needs two different points.",
            "Give the one for 0 and the one for 1.",
        )
    elif field.kind == "distance" and not field.points:
        yield bad(
            (*subject, "points"),
            "The field has nothing to measure from.",
            "Give a point, or those of a line.",
        )
    elif field.kind == "image" and not field.image:
        yield bad((*subject, "image"), "The field has no image.", "Name a PNG file.")
    elif field.kind == "image":
        try:
            _pixels(spec, name)
        except GenerationError as error:
            yield from error.diagnostics
    elif field.kind == "values" and (len(set(map(len, field.values))) != 1 or not field.values[0]):
        yield bad(
            (*subject, "values"),
            "The rows of values are missing, or differ in length.",
            "Give rows of one length.",
        )
    elif sum(map(len, field.values)) > MAX_VALUES:
        yield Diagnostic(
            "over-limit",
            (*subject, "values"),
            "The field has too many values.",
            f"Use at most {MAX_VALUES:,}.",
        )
    for key, kinds in (("image", ("image",)), ("values", ("values",)), ("points", ("gradient", "distance"))):
        if getattr(field, key) and field.kind not in kinds:
            yield bad(
                (*subject, key),
                f"A field of the kind {quote(field.kind)} has no {key}.",
                f"Give it the kind {quote(kinds[-1])}.",
            )


def distances_to(spots: Floats, line: Floats) -> Floats:
    """How far each spot is from a line through some points, or from one point."""
    found = np.linalg.norm(spots - line[0], axis=1)
    for start, way in zip(line, np.diff(line, axis=0), strict=False):
        along = ((spots - start) @ way / max(way @ way, 1e-12)).clip(0, 1)
        found = np.minimum(found, np.linalg.norm(spots - start - along[:, None] * way, axis=1))
    return np.asarray(found)


def in_plan(spec: GridSpec, points: object) -> Floats:
    """A spec's points, whose heights count only on a mesh."""
    return np.asarray(np.reshape(np.array(points, float), (-1, 3)) * (1, 1, bool(spec.grid.mesh)))


def _plain(spec: GridSpec, name: str, positions: Indices, spots: Floats) -> Floats:
    field = spec.fields[name]
    points = in_plan(spec, field.points)
    if field.kind == "gradient":
        way = points[1] - points[0]
        return np.asarray((spots - points[0]) @ way / max(way @ way, 1e-12))
    if field.kind == "distance":
        return np.asarray(1 - distances_to(spots, points) / field.radius)
    shares = _shares(spec, positions, spots)
    if field.kind == "island":
        return np.asarray(1 - np.linalg.norm(2 * shares - 1, axis=1))
    rows = _pixels(spec, name) if field.kind == "image" else np.array(field.values)[::-1]
    if spec.grid.mesh and rows.shape == (1, spec.grid.extent[0]):
        return np.asarray(rows[0, positions[:, 0]])
    x, y = np.minimum((shares * rows.shape[::-1]).astype(int), np.subtract(rows.shape[::-1], 1)).T
    return np.asarray(rows[y, x])


def _shares(spec: GridSpec, positions: Indices, spots: Floats) -> Floats:
    """How far across the grid each cell lies from west to east and from south to north, from 0 to 1."""
    if not spec.grid.mesh:
        return np.asarray((positions[:, :2] + 0.5) / spec.grid.extent[:2])
    corners = np.array(spec.grid.mesh.vertices)[:, :2] / spec.build.cell_size
    return np.asarray((spots[:, :2] - corners.min(axis=0)) / np.maximum(np.ptp(corners, axis=0), 1e-9))


def _pixels(spec: GridSpec, name: str) -> Floats:
    """The brightness of a field's image, from its bottom row up. Raises `GenerationError`."""
    import png  # Only here, to keep it out of every command's start-up time.

    file, subject = spec.fields[name].image or "", ("fields", name, "image")
    try:
        with spec.path(file).open("rb") as stream:
            width, height, rows, info = png.Reader(file=stream).asRGBA()
            if max(width, height) > _LARGEST_IMAGE:
                message, fix = (
                    f"{quote(file)} is {width:,} by {height:,} pixels.",
                    f"Use at most {_LARGEST_IMAGE:,} a side.",
                )
                raise refusal(message, fix, "over-limit", subject)
            pixels = np.array(list(map(np.asarray, rows)), np.float32).reshape(height, width, 4) / (
                2 ** info["bitdepth"] - 1
            )
    except (OSError, png.Error, zlib.error, EOFError) as error:
        reason = getattr(error, "strerror", None) or "It is not a whole PNG image"
        fix = "Name a PNG file, by its path from the spec's folder."
        raise refusal(f"Cannot read {quote(file)}: {reason}.", fix, "unreadable", subject) from error
    return np.asarray((pixels[:, :, :3] @ _LUMA * pixels[:, :, 3])[::-1].round(5))
