"""Which rooms a change reaches, so that only those are built again."""

from collections.abc import Collection

from ..level import Level


def rooms_to_rebuild(before: Level, after: Level, redressed: Collection[str], is_dressed: bool) -> set[str]:
    """The rooms and corridors of either level that may be built otherwise in the second.

    Walls are shared, so a room reaches all that it touches. With a kit it does so even if only a door moved.
    """
    old, new = ({it.id: it for it in level.rooms} for level in (before, after))
    if (before.floors, before.has_stories) != (after.floors, after.has_stories):
        return {*old, *new}
    changed = {
        name for name in {*old, *new} if old.get(name) is not new.get(name) and old.get(name) != new.get(name)
    }
    reshaped = {
        it
        for it in changed
        if it not in old or it not in new or old[it].without_flow() != new[it].without_flow()
    }
    with_doors = {name for door in set(before.doors) ^ set(after.doors) for name in door.between}
    spreading = reshaped | ({*with_doors, *redressed} if is_dressed else set())
    sources = [rooms[it] for rooms in (old, new) for it in spreading if it in rooms]
    return changed | with_doors | {*redressed} | {it.id for it in after.touching(sources)}
