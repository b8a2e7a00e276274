"""Keeps the materials that an artist has put on a blockout's surfaces when its mesh is built anew."""

from typing import Any, Literal, NamedTuple

from bpy.types import Material, Object

from ...levels.properties import LevelSettings
from ..records import Record


class Override(NamedTuple):
    """What the artist has put into the slot of the blockout material with this name."""

    name: str
    link: Literal["OBJECT", "DATA"]
    material: Material | None


def overrides_of(record: Record, settings: LevelSettings) -> list[Override]:
    """The slots of a record's object that no longer hold what they were given."""
    assert record.obj
    given = {slot.name: slot.applied for slot in settings.materials}
    return [
        Override(name, slot.link, slot.material)
        for name, slot in zip(record.slots, record.obj.material_slots, strict=False)
        if slot.link == "OBJECT" or slot.material != given.get(name)
    ]


def apply_overrides(obj: Object, names: list[str], overrides: list[Override]) -> list[str]:
    """Puts the overrides on the same surfaces of a new mesh. Returns the names of its slots.

    An override for a surface that the mesh lacks gets a spare slot, where it waits for a later level.
    """
    mesh: Any = obj.data
    names = list(names)
    for slot in (it for it in obj.material_slots if it.link == "OBJECT"):
        slot.material, slot.link = None, "DATA"
    for name, link, material in overrides:
        # A name is that of the surface, and then that of the room's role, which may have changed.
        surfaces = [it.partition(" ")[0] for it in names]
        if (surface := name.partition(" ")[0]) not in surfaces:
            names.append(name)
            mesh.materials.append(None)
        slot = obj.material_slots[names.index(name) if name in names else surfaces.index(surface)]
        slot.link, slot.material = link, material
    return names
