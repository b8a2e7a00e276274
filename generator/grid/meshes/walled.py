"""A blockout from a flat grid: its floor cells, with a wall wherever they end."""

import numpy as np
import shapely

from ...common.arrays import Floats
from ...common.palette import module_color
from ...scene.meshing.faces import meshes_by_owner
from ...scene.meshing.regions import FLOOR, OPEN, WALL, Geometries, Regions, first_holder, grown
from ...scene.meshing.skin import skin_of, surface_materials
from ...scene.nodes import MODULE, Key, Node
from ..cells import corners_of
from ..level import GridLevel
from ..spec import GridSpec


def walled_nodes(spec: GridSpec, level: GridLevel) -> list[Node]:
    """A node for each floor module, one for the walls and one for the ceiling."""
    names = [name for name, module in spec.modules.items() if module.floor]
    positions, owners = level.cells_of(names)
    if not len(owners):
        return []
    rings = np.floor(corners_of(spec, positions)[:, 0, :, :2] * 1000 + 0.4321)
    floors = np.array([_united(rings[owners == index]) for index in range(len(names))])
    build = spec.build
    skin = skin_of(_cut_open_plan(floors, round(build.wall_thickness * 500)), build, build.wall_height)
    nodes = [Node(Key("module", label=name), name, extras={MODULE: name}) for name in names]
    nodes.append(Node(Key("module"), "walls"))
    materials = [surface_materials(name, module_color(name, spec.modules[name].color)) for name in names]
    materials.append(surface_materials(""))
    for index, _, mesh in meshes_by_owner(skin.vertices, skin.body, nodes, materials):
        nodes[index].content = mesh
    if skin.ceilings:
        nodes.append(ceiling := Node(Key("ceiling"), "ceiling"))
        faces = skin.ceilings._replace(owners=np.zeros_like(skin.ceilings.owners))
        ((_, _, ceiling.content),) = meshes_by_owner(skin.vertices, faces, [ceiling], materials[-1:])
    return [node for node in nodes if node.mesh]


def _united(rings: Floats) -> shapely.Geometry:
    return shapely.simplify(shapely.coverage_union_all(shapely.polygons(rings)).buffer(0), 0)


def _cut_open_plan(floors: Geometries, half_wall: int) -> Regions:
    """Floors join wherever they touch. The wall around them has an owner of its own, the last."""
    whole = shapely.union_all(floors)
    inner, outer = grown(np.array([whole]), -half_wall), grown(np.array([whole]), half_wall)
    noded = shapely.union_all(shapely.boundary(np.concatenate((floors, inner, outer))), grid_size=1)
    polygons = shapely.orient_polygons(shapely.get_parts(shapely.polygonize([noded])))
    spots = shapely.point_on_surface(polygons)
    kinds = np.select([first_holder(it, spots) >= 0 for it in (inner, outer)], [FLOOR, WALL], OPEN)
    owners = np.where(kinds == FLOOR, first_holder(floors, spots), len(floors))
    return Regions(polygons, kinds, owners, np.zeros(len(polygons), bool), shapely.MultiLineString())
