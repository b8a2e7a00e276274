"""A blockout from a flat grid: its floor cells, with a wall wherever they end."""

from dataclasses import asdict

import numpy as np
import shapely

from ..arrays import Floats
from ..grid_level import GridLevel
from ..palette import module_color
from ..scene import Node
from ..spec.grid_model import GridSpec
from ..spec.model import Build
from .cells import corners_of
from .meshes import meshes_by_owner
from .regions import cut_open_plan
from .solid import skin_of, surface_materials


def walled_nodes(spec: GridSpec, level: GridLevel) -> list[Node]:
    """A node for each floor module, one for the walls and one for the ceiling."""
    names = [name for name, module in spec.modules.items() if module.floor]
    positions, owners = level.cells_of(names)
    if not len(owners):
        return []
    rings = np.floor(corners_of(spec, positions)[:, 0, :, :2] * 1000 + 0.4321)
    floors = np.array([_united(rings[owners == index]) for index in range(len(names))])
    sizes = {key: value for key, value in asdict(spec.build).items() if key != "cell_height"}
    build = Build(**sizes, door_height=spec.build.wall_height)
    skin = skin_of(cut_open_plan(floors, round(build.wall_thickness * 500)), build)
    nodes = [Node(name, "module", (), extras={"uc_module": name}) for name in names]
    nodes.append(Node("walls", "module", ()))
    materials = [surface_materials(name, module_color(name, spec.modules[name].color)) for name in names]
    materials.append(surface_materials(""))
    for index, mesh in meshes_by_owner(skin.vertices, skin.body, nodes, materials):
        nodes[index].mesh = mesh
    if skin.ceilings:
        nodes.append(ceiling := Node("ceiling", "ceiling", ()))
        faces = skin.ceilings._replace(owners=np.zeros_like(skin.ceilings.owners))
        ((_, ceiling.mesh),) = meshes_by_owner(skin.vertices, faces, [ceiling], materials[-1:])
    return [node for node in nodes if node.mesh]


def _united(rings: Floats) -> shapely.Geometry:
    return shapely.simplify(shapely.coverage_union_all(shapely.polygons(rings)).buffer(0), 0)
