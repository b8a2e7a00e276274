"""Rewords the generator's messages for artists, who see the panels' labels in place of spec keys."""

from ...generator import Diagnostic
from ...generator.common.messages import ConstraintName, KeyName, Phrase, Reference, parts_of

_KEY_LABELS = {
    "layout.budget": "Search Budget",
    "layout.min_room_distance": "Room Distance",
    "layout.route_length": "the limits of Routed corridors",
    "layout.bounds": "Bounds",
    "layout.compactness": "Compactness",
    "grid.budget": "Search Budget",
    "max_size": "Stretch To",
    "min_count": "Min Count",
    "by_cells": "On Whole Cells",
    "max_count": "Max Count",
    "corner_distance": "Corner Distance",
    "door_height": "Door Height",
    "ceiling_height": "Ceiling",
    "wall_height": "Wall Height",
    "wall_thickness": "Wall Thickness",
    "cell_size": "Cell Size",
    "cell_depth": "Cell Depth",
    "kit.overhang": "Overhang",
    "[player]": "the player under Walk",
    "player.height": "the player's Height",
    "player.radius": "the player's Radius",
    "player.step": "the player's Step",
    "player.slope": "the player's Slope",
}
_PHRASES = {
    Phrase.ROUTE_CORRIDORS: "use routed corridors",
    Phrase.ALLOW_BRIDGES: "turn on Bridges under Layout",
    Phrase.ALLOW_BESIDE_ITSELF: "turn on Beside Itself",
    Phrase.ALLOW_ROTATION: "Transforms: Rotate",
    Phrase.GIVE_A_TRANSFORM: "Allow at least one transform",
    Phrase.LIST_A_TEMPLATE: "Tick one for the room",
    Phrase.ADD_EXITS: "Mark walkable sides under Kit > Modules",
    Phrase.GIVE_BORDER_MODULES: "Fill in Modules or Beyond",
    Phrase.PATH_STARTS_AT_SPEC: "",
    Phrase.PINNED: "locked",
    Phrase.UNPIN: "unlock",
    Phrase.UNPIN_IT: "Unlock it",
    Phrase.PIN_BOTH: "Lock both",
    Phrase.DROP_OUTLINE: "Select the room and click Reset Size",
    Phrase.UNPIN_DOOR: "unlock the room",
}


def for_artists(text: str) -> str:
    """A message or a fix with each reference in the panels' words. Its plain text is never changed."""
    return "".join(map(_worded, parts_of(text)))


def told(problem: Diagnostic) -> str:
    """A problem's message for artists. One about a constraint that it does not name starts by naming it."""
    table, index, *keys = *problem.subject, "", ""
    names_constraint = any(isinstance(part, ConstraintName) for part in parts_of(problem.message))
    if table == "constraints" and isinstance(index, int) and not names_constraint:
        place = ", ".join(filter(None, (f"Constraint {index + 1}", _field_label(str(keys[0])))))
        return f"{place}: {for_artists(problem.message)}"
    return for_artists(problem.message)


def _worded(part: str | Reference) -> str:
    match part:
        case KeyName(path):
            return _KEY_LABELS.get(path, path)
        case Phrase():
            return _PHRASES[part]
        case ConstraintName(kind=kind, starts_sentence=starts_sentence):
            words = "a pin" if kind == "pin" else f"the {_title(kind)} constraint"
            return words[0].upper() + words[1:] if starts_sentence else words
    return part


def _field_label(key: str) -> str:
    return "Beyond" if key == "outside" else _title(key)


def _title(name: str) -> str:
    return name.replace("_", " ").title()
