"""The generator's messages name spec keys. Artists see the names in the panels."""

import re

from ...generator import Diagnostic

_LABELS = {
    "layout.budget": "Search Budget",
    "layout.min_room_distance": "Room Distance",
    "layout.route_length": "the limits of Routed corridors",
    "layout.bounds": "Bounds",
    "layout.compactness": "Compactness",
    'set corridors = "routed"': "use routed corridors",
    "set beside_itself = true": "turn on Beside Itself",
    'transforms = "rotate"': "Transforms: Rotate",
    'Write "none" to keep the template as it is drawn': "Allow at least one transform",
    "grid.budget": "Search Budget",
    "min_cells": "Min Cells",
    'Add exits = ["+x", "-x"]': "Mark walkable sides under Kit > Modules",
    "Give modules or outside": "Fill in Modules or Beyond",
    ", which starts at the spec's folder": "",
    # A fill has pins where a dungeon has locks, so this is matched only to be left alone.
    "Unpin or delete": "Unpin or delete",
    "max_count": "Max Count",
    "corner_distance": "Corner Distance",
    "door_height": "Door Height",
    "wall_height": "Wall Height",
    "wall_thickness": "Wall Thickness",
    "cell_size": "Cell Size",
    "List one for the room": "Tick one for the room",
    "Unpin": "Unlock",
    "unpin": "unlock",
    "pinned": "locked",
    "Pin both": "Lock both",
    "remove that door from the pin": "unlock the room",
}
_CONSTRAINT = r"(?P<first>[cC])onstraints\[\d+\] \((?P<kind>\w+)\)"
# Quoted text is the artist's own, and is matched only to be left alone.
_PHRASES = re.compile("|".join((*map(re.escape, _LABELS), _CONSTRAINT, r'"(?:[^"\\]|\\.)*"')))


def for_artists(text: str) -> str:
    return _PHRASES.sub(_reworded, text)


def told(problem: Diagnostic) -> str:
    """Its message, after the constraint and the key that it is about if it does not name them."""
    table, index, *keys = *problem.subject, "", ""
    if table == "constraints" and isinstance(index, int) and not re.search(_CONSTRAINT, problem.message):
        place = ", ".join(filter(None, (f"Constraint {index + 1}", _field(str(keys[0])))))
        return f"{place}: {for_artists(problem.message)}"
    return for_artists(problem.message)


def _field(key: str) -> str:
    return "Beyond" if key == "outside" else key.replace("_", " ").title()


def _reworded(found: re.Match[str]) -> str:
    if not (kind := found["kind"]):
        return _LABELS.get(found[0], found[0])
    words = "a pin" if kind == "pin" else f"the {kind.replace('_', ' ').title()} constraint"
    return words[0].upper() + words[1:] if found["first"] == "C" else words
