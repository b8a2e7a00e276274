"""The pieces that dress a level, before they become nodes."""

from undercroft.generator.dungeon.dressing.dress import dress
from undercroft.generator.dungeon.dressing.rooms import Site


def placements(spec, level, kit):
    """Its structure, and what takes whole cells, by room."""
    return dress(Site(spec, level, level.rooms, kit, ()), level)
