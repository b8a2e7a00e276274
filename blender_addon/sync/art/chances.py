"""Props that are there only by chance, or as one of several."""

from collections.abc import Sequence

from bpy.types import Object

from ....generator.common.seeds import Stream
from ....generator.scene.nodes import CHANCE, ONE_OF
from .library import Member


def odds_of(obj: Object) -> tuple[float, str]:
    """An object's chance, and the word that it shares with its rivals, if any."""
    chance = obj.get(CHANCE, 1)
    return min(max(chance, 0), 1) if isinstance(chance, int | float) else 1, str(obj.get(ONE_OF, "")).strip()


def drawn_members(members: Sequence[Member], draw: str) -> list[Member]:
    """Those members of an asset that are there for one draw. What hangs from another goes with it."""
    named = sorted(members, key=lambda it: it.path)
    odds = [odds_of(it.source.obj) for it in named]
    # Each instance of a collection has its own rivals.
    odds = [
        (chance, word and f"{it.path[:-1]}{word}") for it, (chance, word) in zip(named, odds, strict=True)
    ]
    absent = {
        it.path for it, is_there in zip(named, Stream(0, draw).present(odds), strict=True) if not is_there
    }
    for member in members:
        if member.parent in absent:
            absent.add(member.path)
    return [it for it in members if it.path not in absent]
