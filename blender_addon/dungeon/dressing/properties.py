"""What a .blend file stores about a dungeon's themes.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

from typing import Any

from bpy.types import Collection, Context, Object, PropertyGroup

from ....generator.dungeon import theme_spec
from ...common.fields import Items, item_at, props, setting, spec_setting, with_properties
from ...common.names import cleaned, unused
from ...kits.pieces import pieces_in

SLOTS = [
    ("floor", "Floor", "Goes on each cell", "MESH_PLANE", 0),
    ("wall", "Wall", "Goes on each edge of a cell that has a wall", "MOD_BUILD", 1),
    ("upper_wall", "Upper Wall", "Goes on a wall that is lower than the story", "SORT_DESC", 7),
    ("doorway", "Doorway", "Goes on each door, and is widened to fit it", "SPHERECURVE", 2),
    ("arch", "Arch", "A doorway for the connections that are arches", "INVERSESQUARECURVE", 9),
    ("door", "Door", "A doorway or a leaf for the connections that are doors", "MATPLANE", 10),
    ("gate", "Gate", "A doorway or a leaf for the connections that are gates", "MESH_GRID", 11),
    ("locked", "Locked Door", "A doorway or a leaf for locked doors", "LOCKED", 12),
    ("corner", "Corner", "A pillar, or a piece with arms, for where walls meet", "MOD_BEVEL", 3),
    ("ceiling", "Ceiling", "Goes over each cell, if the level has ceilings", "TRIA_UP_BAR", 4),
    ("stairs", "Stairs", "Climbs along +Y, and is stretched to each flight", "IPO_CONSTANT", 6),
    ("railing", "Railing", "Goes on the open edges of upper floors", "ALIGN_JUSTIFY", 8),
    ("interior", "Interior", "Stands inside the rooms, and never blocks the way", "HOME", 5),
    ("light", "Light", "Lights the rooms, corridors and stairs", "LIGHT", 13),
    ("key", "Key", "Stands for a key", "KEY_HLT", 14),
]


def is_in_kit(entry: PropertyGroup, obj: Object) -> bool:
    """Whether an object is a piece of the kit of the dungeon that holds an entry."""
    graph: Any = entry.id_data
    return obj in pieces_in(graph.undercroft.kit).values()


def _item(name: str, label: str, **options: Any) -> Any:
    return spec_setting(theme_spec.InteriorPiece, name, label, **options)


@with_properties
class ThemeEntry(PropertyGroup):
    """A piece of the kit as a theme uses it."""

    piece: Object | None = props.PointerProperty(
        type=Object, name="Piece", description="A piece of the kit", poll=is_in_kit
    )
    group: Collection | None = props.PointerProperty(
        type=Collection,
        name="Group",
        description="A collection of pieces to place together, in place of one piece",
    )
    slot: str = setting("Enum", "Use", "What the piece is for", items=SLOTS, default="interior")
    weight: float = _item("weight", "Weight", soft_max=10)
    offset: tuple[float, float, float] = setting(
        "FloatVector", "Offset", "Moves the piece from its place", subtype="TRANSLATION", min=-100, max=100
    )
    turn: int = _item("turn", "Turns")
    place: str = setting(
        "Enum",
        "Place",
        "Where in a room the piece may stand",
        items=[
            ("anywhere", "Anywhere", "Wherever there is space. A light goes where its shape suits"),
            ("open", "In the Open", "Away from the walls"),
            ("wall", "At a Wall", "With its back, which is +Y, to a wall"),
            ("corner", "In a Corner", "With +X and +Y to walls"),
            ("pit", "In the Floor", "In place of the floor, away from the walls"),
            ("focus", "Focus", "Across from the entrance and facing it, or on a dais"),
            ("top", "On Top", "On tables, shelves and other level tops"),
            ("ceiling", "Overhead", "Hanging from the ceiling"),
        ],
    )
    spacing: int = _item("spacing", "Spacing")
    pattern: str = setting(
        "Enum",
        "Pattern",
        "Whether it stands alone or in an order",
        items=[
            ("single", "Single", "Each stands by itself"),
            ("run", "Run", "Side by side along a wall"),
            (
                "rows",
                "Rows",
                "Along two walls, as beds are, or in the open and facing the focus, as pews are",
            ),
        ],
    )
    gap: float = _item("gap", "Gap", subtype="DISTANCE")
    play: float = _item("play", "Play", subtype="FACTOR")
    holds: bool = _item("holds", "Holds Things")
    use_watts: bool = setting("Bool", "Power", "Give its lamp a power of your own. At 0 it gives no light")
    watts: float = _item("watts", "Power", default=100, subtype="POWER")
    min_count: int = _item("min_count", "Min Count")
    max_count: int = _item(
        "max_count", "Max Count", about="Most times that one room may hold it. 0 is no limit"
    )
    sockets: str = setting(
        "String",
        "Sockets",
        'Sides that must meet the same socket on another piece, such as "+x rim>, -y water"',
    )

    def used_group(self) -> Collection | None:
        """Its group, if its slot can have one."""
        return self.group if self.slot in theme_spec.FURNITURE else None


def _theme_renamed(theme: "Theme", _: Context) -> None:
    graph: Any = theme.id_data
    others = {it.name for it in graph.undercroft.themes if it != theme}
    if (name := unused(cleaned(theme.name) or "Theme", others)) != theme.name:
        theme.name = name


@with_properties
class Theme(PropertyGroup):
    """The pieces that dress the rooms of some roles."""

    # Rooms refer to the theme by this, so it can be renamed. It is 0 until one does.
    number: int = props.IntProperty()
    name: str = setting("String", "Name", "Name of the theme", update=_theme_renamed)
    roles: str = setting(
        "String", "Roles", "Roles of the rooms that it dresses, between commas. Empty for all other rooms"
    )
    clutter: float = spec_setting(theme_spec.Theme, "clutter", "Clutter", subtype="FACTOR")
    symmetric: bool = spec_setting(theme_spec.Theme, "symmetric", "Symmetric")
    align: bool = spec_setting(theme_spec.Theme, "align", "Align Pieces")
    open_doors: bool = spec_setting(theme_spec.Theme, "open_doors", "Open Doors")
    # Unlike in a spec it is on by default, so that a theme from before footprints keeps its look.
    by_cells: bool = spec_setting(theme_spec.Theme, "by_cells", "On Whole Cells", default=True)
    light_spacing: float = spec_setting(
        theme_spec.Theme, "light_spacing", "Light Spacing", subtype="DISTANCE"
    )
    light_color: tuple[float, float, float] = setting(
        "FloatVector",
        "Light Color",
        "The color of the lamps",
        subtype="COLOR",
        min=0,
        max=1,
        default=theme_spec.Theme().light_color,
    )
    pieces: Items[ThemeEntry] = props.CollectionProperty(type=ThemeEntry)
    active_piece: int = setting("Int", "Piece", "Piece to edit", min=0)

    def shown_piece(self) -> ThemeEntry | None:
        """The entry that is chosen in the list, if there is one."""
        return item_at(self.pieces, self.active_piece)


CLASSES = (ThemeEntry, Theme)
