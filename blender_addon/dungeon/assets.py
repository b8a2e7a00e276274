"""Reads the art that is copied into a dungeon's level: its kit's pieces, props, door objects and blockers."""

from collections.abc import Mapping

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...generator.dungeon.props_and_fixtures import DoorFixtures, Fixtures
from ...generator.scene.nodes import Asset
from ..common.evaluation import evaluated
from ..common.source_objects import SourceObject, sources_in
from ..kits.pieces import Pieces
from ..levels.properties import unit_of
from ..sync.art.library import Family, Library, family_at_origin
from ..sync.art.sources import read_states
from .properties import Dungeon
from .templates.editing import props_of
from .templates.floor_meshes import FloorMesh


def read_assets(
    dungeon: Dungeon, floors: Mapping[str, FloorMesh], pieces: Pieces
) -> tuple[Library, Fixtures]:
    """The objects behind each asset, and where in the dungeon those that are no pieces go."""
    props, fixtures = props_by_template(dungeon), fixture_objects(dungeon)
    states = dict(pieces.states)
    if sources := [source.obj for family in (*props.values(), *fixtures.values()) for source in family]:
        with evaluated(sources, with_instances=True) as results:
            states |= read_states(results)
    families = dict(pieces.library.families)
    for name in props.keys() & floors.keys():
        families[Asset("props", name)] = Family(props[name], floors[name].frame.inverted())
    for obj, members in fixtures.items():
        families[Asset("fixture", _name(obj))] = (
            family_at_origin(members, states, unit_of(dungeon.id_data)) if members else Family((), Matrix())
        )
    rules = {
        template.name: [
            DoorFixtures(
                rule.width,
                rule.socket,
                marked if rule.attribute else None,
                _name(rule.door),
                _name(rule.blocker),
            )
            for rule, marked in zip(template.doors, floors[template.name].marked, strict=True)
        ]
        for template in dungeon.templates
        if template.name in floors
    }
    return Library(families, states), Fixtures(
        rules, frozenset(props), _name(dungeon.door), _name(dungeon.blocker)
    )


def props_by_template(dungeon: Dungeon) -> dict[str, list[SourceObject]]:
    """The props and own meshes of each template that has any."""
    # Listing an object's children searches the whole file, so bare floors are ruled out first.
    parents = {obj.parent for obj in bpy.data.objects}
    furnished = [it for it in dungeon.templates if it.floor in parents or it.collection or not it.blockout]
    return {template.name: props for template in furnished if (props := props_of(template))}


def fixture_objects(dungeon: Dungeon) -> dict[Object, list[SourceObject]]:
    """What is copied for each door object and blocker. One that is hidden from renders gives nothing."""
    chosen = dict.fromkeys(obj for obj in dungeon.fixtures() if obj)
    return {obj: [] if obj.hide_render else sources_in([obj, *obj.children_recursive]) for obj in chosen}


def _name(obj: Object | None) -> str:
    return obj.name_full if obj else ""
