"""Finds the floor that a template's own props take from the player, so that no door is put behind them."""

from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....generator import Spec
from ....generator.common.arrays import Floats
from ....generator.dungeon.spec import MAX_TEMPLATES
from ....generator.scene.nodes import COLLISION, KIND, Asset
from ....generator.scene.walking.footprints import footprint_of
from ...common.evaluation import WITH_SURFACES, evaluated, triangles_of
from ...sync.art.library import Library

_footprints: dict[object, BaseGeometry] = {}


def with_obstacles(spec: Spec, library: Library) -> Spec:
    """The spec with the obstacles of each template that has props."""
    templates = dict(spec.templates)
    for name, template in spec.templates.items():
        if (asset := Asset("props", name)) in library.families:
            if (key := (library.fingerprint(asset), spec.player)) not in _footprints:
                if len(_footprints) > MAX_TEMPLATES:
                    _footprints.clear()
                _footprints[key] = footprint_of(_solid_triangles(library, asset), spec.player)
            if not _footprints[key].is_empty:
                in_cells = shapely.transform(_footprints[key], lambda it: it / spec.build.cell)
                templates[name] = replace(template, obstacles=in_cells)
    return replace(spec, templates=templates)


def _solid_triangles(library: Library, asset: Asset) -> Floats:
    sources = [
        it
        for it in library.families[asset].members
        if it.obj.type in WITH_SURFACES
        and it.obj.get(COLLISION) != "none"
        and it.obj.get(KIND) != "door_leaf"
    ]
    with evaluated((it.obj for it in sources), with_instances=True) as results:
        found = [triangles_of(results[it.obj], library.place_of(asset, it)) for it in sources]
    return np.concatenate([np.empty((0, 3, 3)), *found])
