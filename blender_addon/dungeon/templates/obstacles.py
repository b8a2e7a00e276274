"""Measures a template's own props, so that no door is put behind them and no furniture into them."""

from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....generator import Spec
from ....generator.dungeon.furnishing.site import spaces_of
from ....generator.dungeon.spec import MAX_TEMPLATES
from ....generator.scene.nodes import COLLISION, KIND, Asset
from ....generator.scene.walking.footprints import footprint_of
from ....generator.schema.player import Player
from ...common.evaluation import WITH_SURFACES, evaluated, triangles_of
from ...sync.art.library import Library

Measures = tuple[BaseGeometry, list[tuple[BaseGeometry, float, float]]]

_measured: dict[object, Measures] = {}


def with_obstacles(spec: Spec, library: Library) -> Spec:
    """The spec with the obstacles of each template that has props, and the space that each prop takes."""
    templates = dict(spec.templates)
    for name, template in spec.templates.items():
        if (asset := Asset("props", name)) in library.families:
            if (key := (library.fingerprint(asset), spec.player)) not in _measured:
                if len(_measured) > MAX_TEMPLATES:
                    _measured.clear()
                _measured[key] = _measure(library, asset, spec.player)
            footprint, props = _measured[key]
            templates[name] = replace(
                template,
                obstacles=None if footprint.is_empty else _in_cells(footprint, spec),
                props=tuple((_in_cells(area, spec), bottom, top) for area, bottom, top in props),
            )
    return replace(spec, templates=templates)


def _in_cells(area: BaseGeometry, spec: Spec) -> BaseGeometry:
    found: BaseGeometry = shapely.transform(area, lambda it: it / spec.build.cell)
    return found


def _measure(library: Library, asset: Asset, player: Player) -> Measures:
    sources = [it for it in library.families[asset].members if it.obj.type in WITH_SURFACES]
    with evaluated((it.obj for it in sources), with_instances=True) as results:
        found = {it: triangles_of(results[it.obj], library.place_of(asset, it)) for it in sources}
    solid = [
        own
        for it, own in found.items()
        if it.obj.get(COLLISION) != "none" and it.obj.get(KIND) != "door_leaf"
    ]
    footprint = footprint_of(np.concatenate([np.empty((0, 3, 3)), *solid]), player)
    return footprint, [it for own in found.values() if len(own) for it in spaces_of(own)]
