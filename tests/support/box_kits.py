"""Small kits of colored boxes, with the traits of bought ones. A piece is a list of (low, high, color)."""

import math

import numpy as np

from undercroft.generator.common.lattice import ring_of
from undercroft.generator.kits.shape import Shape
from undercroft.generator.kits.views import Coat
from undercroft.generator.scene.collision.hulls import box, prism

STONE, WOOD, GRASS, TAR = (0.5, 0.5, 0.52), (0.55, 0.3, 0.1), (0.3, 0.7, 0.2), (0.15, 0.15, 0.15)
WATER, SNOW, RED = (0.1, 0.4, 0.9), (0.97, 0.97, 1), (0.8, 0.1, 0.1)


def solids_of(piece):
    """Each solid's triangles and color. A solid is a box, or is given by its triangles."""
    return [(box(*np.array(it[:2], float)) if len(it) == 3 else it[0], it[-1]) for it in piece]


def shapes_of(kit, scale=1):
    shapes = {}
    for name, piece in kit.items():
        triangles = np.concatenate([it for it, _ in solids_of(piece)]) * scale
        tints = np.concatenate([np.tile(color, (len(it), 3, 1)) for it, color in solids_of(piece)])
        coat = Coat(tints, tints[:, :, :2], np.full(len(tints), -1), [])
        shapes[name] = Shape(triangles, (tints @ (999, 99_999, 9_999_999)).astype(np.int64), coat=coat)
    return shapes


def nameless(kit):
    """The kit under names that say nothing, and each new name by the old."""
    names = {name: f"x{number:02}" for number, name in enumerate(kit)}
    return {names[name]: it for name, it in kit.items()}, names


def stone(*corners):
    return [(low, high, STONE) for low, high in corners]


# Everything is centered on its origin. Walls are half as high as the arch, whose shoulders are bare.
CASTLE = {
    "floor": stone(((-1, -1, -0.15), (1, 1, 0.15))),
    "floor_small": stone(((-0.5, -0.5, -0.15), (0.5, 0.5, 0.15))),
    "wall": stone(((-1, -0.2, -1), (1, 0.2, 1))),
    "wall_half": stone(((-0.5, -0.2, -1), (0.5, 0.2, 1))),
    "wall_barred": stone(*(((x, -0.2, -1), (x + 0.2, 0.2, 1)) for x in (-1, -0.4, 0.2, 0.8))),
    "floor_foundation": stone(((-1, -1, 0), (1, 1, 2))),
    "arch": stone(
        ((-2, -0.3, 0), (-1.2, 0.3, 3)), ((1.2, -0.3, 0), (2, 0.3, 3)), ((-1.5, -0.3, 3), (1.5, 0.3, 4))
    ),
    "column": stone(((-0.35, -0.35, 0), (0.35, 0.35, 4))),
    # It climbs toward -x, and its handrails stand a meter over its treads.
    "stairs": stone(*(((-1, -1, 0), (1 - n / 4, 1, (n + 1) / 4)) for n in range(8)))
    + stone(*(((-1, y, 0), (1, y + 0.1, 3)) for y in (-1, 0.9))),
    "fence": stone(
        ((-1, -0.1, 0.3), (1, 0.1, 0.5)), *(((x, -0.1, -0.5), (x + 0.2, 0.1, 0.3)) for x in (-1, 0.8))
    ),
    "crate": [((-0.4, -0.4, 0), (0.4, 0.4, 0.8), WOOD)],
    "torch": [((-0.1, -0.3, -0.3), (0.1, 0, 0.5), RED)],
    "coin": [((-0.05, -0.05, 0), (0.05, 0.05, 0.02), RED)],
}

# Its walls fill whole cells and have battlements, and the way through its doorway runs along x.
KEEP_OF_BLOCKS = {
    "floor": stone(((-1, -1, -0.1), (1, 1, 0))),
    "wall": stone(((-1, -1, 0), (1, 1, 3)), *(((x, -1, 3), (x + 0.4, 1, 3.5)) for x in (-1, 0.6))),
    "wall_opening": stone(
        ((-1, -1, 0), (1, -0.8, 3)), ((-1, 0.8, 0), (1, 1, 3)), ((-1, -0.8, 2.5), (1, 0.8, 3))
    ),
    "dirt": [((-1, -1, 0), (1, 1, 2.9), WOOD)],
}

_STEPS = {"e": (1, 0), "n": (0, 1), "w": (-1, 0), "s": (0, -1)}


def field(roads="", rivers="", depth=1):
    """A tile of nine blocks that lies below its origin. A road differs from grass by its color alone."""
    paths = {_STEPS[it]: TAR for it in roads} | {_STEPS[it]: WATER for it in rivers}
    paths |= {(0, 0): TAR if roads else WATER} if paths else {}
    return [
        (
            ((2 * x - 1) / 3, (2 * y - 1) / 3 * depth, -1),
            ((2 * x + 1) / 3, (2 * y + 1) / 3 * depth, -0.2 if paths.get((x, y)) == WATER else -0.05),
            paths.get((x, y), GRASS),
        )
        for x in (-1, 0, 1)
        for y in (-1, 0, 1)
    ]


COUNTRY = {
    "grass": field(),
    **{f"road_{it}": field(it) for it in ("ew", "en", "enw", "e")},
    **{f"river_{it}": field(rivers=it) for it in ("ew", "en")},
    "ford": field("ns", "ew"),
    "gantry": [*field("ew"), ((-0.1, -1.4, 0.8), (0.1, 1.4, 0.9), RED)],
    "house": [((-0.6, -0.6, 0), (0.6, 0.6, 1.2), RED)],
    "tree": [((-0.2, -0.2, 0.2), (0.2, 0.2, 0.9), GRASS), ((-0.05, -0.05, 0), (0.05, 0.05, 0.2), WOOD)],
    "car": [((-0.12, -0.25, 0), (0.12, 0.25, 0.2), RED)],
}


def hexagon(roads=(), turn=30):
    """With a corner to the east unless it is not turned."""
    angle = math.radians(turn)
    ring = ring_of(6, 2) @ np.array(((math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))))
    parts = []
    for side, (a, b) in enumerate(zip(ring, np.roll(ring, -1, axis=0), strict=True)):
        marks = [a + (b - a) * it for it in (0, 0.3, 0.7, 1)]
        for n in range(3):
            color = TAR if n == 1 and side in roads else GRASS
            parts.append((prism(np.array(((0, 0), marks[n], marks[n + 1])), 0, 0.2), color))
    return parts


HEXAGONS = {f"hex{len(it)}{sum(it)}": hexagon(it) for it in ((), (0,), (0, 3), (0, 2), (0, 2, 4))}


def capped(color):
    """Its origin is at a corner, and its cap overhangs."""
    return [((0, 0, 0), (1, 1, 0.8), WOOD), ((-0.13, -0.13, 0.8), (1.13, 1.13, 1), color)]


BLOCKS = {
    "dirt": [((0, 0, 0), (1, 1, 1), WOOD)],
    "turf": capped(GRASS),
    "drift": capped(SNOW),
    "mushroom": [((0.4, 0.4, 0), (0.6, 0.6, 0.3), RED)],
}


def new_piece(name, piece, scale=1):
    """The piece as an object of the scene."""
    import bpy

    mesh, solids = bpy.data.meshes.new(name), solids_of(piece)
    points = np.concatenate([it for it, _ in solids]).reshape(-1, 3) * scale
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 3).tolist())
    colors = list(dict.fromkeys(color for _, color in solids))
    for color in colors:
        material = bpy.data.materials.get(str(color)) or bpy.data.materials.new(str(color))
        material.use_nodes = True
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (
            *np.power(color, 2.2),
            1,
        )
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", [colors.index(color) for it, color in solids for _ in it])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def save_scene(path):
    """Saves the scene in the format of the path's suffix, and empties it."""
    import bpy

    path.parent.mkdir(parents=True, exist_ok=True)
    writers = {
        ".glb": bpy.ops.export_scene.gltf,
        ".fbx": bpy.ops.export_scene.fbx,
        ".obj": bpy.ops.wm.obj_export,
    }
    if path.suffix == ".blend":
        bpy.data.libraries.write(str(path), set(bpy.data.objects))
    else:
        writers[path.suffix](filepath=str(path))
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials])


def save_kit(kit, folder, suffix=".glb", scale=1):
    for name, piece in kit.items():
        new_piece(name, piece, scale)
        save_scene(folder / f"{name}{suffix}")
    return folder
