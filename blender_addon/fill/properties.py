"""What a .blend file stores about a fill, on the empty that its level hangs from.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

from typing import Any

from bpy.types import Collection, Context, Object, PropertyGroup

from ...generator.common.lattice import HEX, SQUARE
from ...generator.grid import constraint_spec as rules
from ...generator.grid import spec as grid_spec
from ...generator.grid.scatter_spec import Scatter
from ...generator.schema.shared_keys import KitSource
from ..common.fields import Items, item_at, props, setting, spec_setting, with_properties
from ..common.names import joined_tags, split_tags
from ..kits.pieces import module_settings, pieces_in
from ..levels.properties import LevelSettings
from .fields.properties import ABOUT_POINTS, FillField

Triple = tuple[int, int, int]

KINDS = [
    ("border", "Border", "Limit what stands at the edges of the grid"),
    ("connected", "Connected", "Join all walkable cells into one network"),
    ("count", "Count", "Keep the number of some modules within limits"),
    ("layers", "Layers", "Keep some modules to a range of layers"),
    ("separation", "Separation", "Keep some modules apart"),
    ("mirror", "Mirror", "Make one half the mirror image of the other"),
    ("pin", "Only", "Allow only some modules in a box of cells"),
    ("ban", "Ban", "Keep some modules out of a box of cells"),
    ("all_different", "All Different", "Let no module repeat within a block of cells"),
    ("patches", "Patches", "Gather some modules in patches, such as lakes or hills"),
    ("share", "Share", "Give some modules a share of the cells"),
    ("zone", "Zone", "Put some modules where a field is high"),
    ("ground", "Ground", "Fill each column up to the height of a field"),
    ("route", "Route", "Lay a road or a river along a curve"),
    ("straight", "Straight Runs", "Limit how far a road or a river runs straight on"),
    ("support", "Support", "Let nothing float"),
]
SIDES = [
    (it, "Walls" if it == "sides" else it.upper(), "A side of the cells")
    for it in dict.fromkeys(("sides", *SQUARE.sides, *HEX.sides))
]
_FROM_THE_END = "Negative numbers count from the far end, which is -1"


def module_words(fill: Object, text: str) -> list[str]:
    """Suggest a list of module names and tags, with the word after its last comma completed."""
    pieces = pieces_in(fill_of(fill).kit)
    words = {"air", *pieces, *(tag for obj in pieces.values() for tag in module_settings(obj).tags)}
    done = split_tags(text.rpartition(",")[0])
    return [joined_tags((*done, word)) for word in sorted(words.difference(done))]


def _modules(label: str, about: str) -> Any:
    def search(constraint: Any, _: Context, text: str) -> list[str]:
        return module_words(constraint.id_data, text)

    return setting("String", label, f"{about}: names or tags, between commas", search=search)


def _cells(label: str, about: str, default: Triple, **options: Any) -> Any:
    options = {"min": -rules.MAX_CELLS, "max": rules.MAX_CELLS, **options}
    return setting("IntVector", label, about, default=default, subtype="XYZ", **options)


@with_properties
class FillConstraint(PropertyGroup):
    """A constraint of any kind. Its `kind` says which of the properties apply."""

    kind: str = setting("Enum", "Kind", "What must hold", items=KINDS)
    enabled: bool = setting("Bool", "Enabled", "Apply the constraint", default=True)
    modules: str = _modules("Modules", "What it is about")
    others: str = _modules("Away From", "What they keep away from, if not from each other")
    outside: str = _modules("Beyond", "What the cells at the border must fit beside")
    start: Triple = _cells("From", f"One corner of the box of cells. {_FROM_THE_END}", (0, 0, 0))
    end: Triple = _cells("To", f"The opposite corner, which is included. {_FROM_THE_END}", (-1, -1, -1))
    sides: set[str] = setting(
        "Enum",
        "Sides",
        "Which borders. Shift-click to pick several",
        items=SIDES,
        default={"sides"},
        options={"ENUM_FLAG"},
    )
    min: int = setting("Int", "Min", "Fewest times, or lowest layer", soft_min=0)
    max: int = setting("Int", "Max", "Most times, or highest layer. -1 is no limit", default=-1, soft_min=-1)
    distance: int = spec_setting(rules.SeparationRule, "distance", "Distance", default=2, min=1)
    axis: str = setting(
        "Enum",
        "Axis",
        "The axis that the mirror reverses",
        items=[("x", "X", "East for west"), ("y", "Y", "North for south")],
    )
    min_cells: int = spec_setting(rules.ConnectedRule, "min_cells", "Min Cells")
    ends: str = setting("String", "Ends", 'Cells that the network must reach, such as "0 0 0, -1 -1 2"')
    block: Triple = _cells("Block", "Cuts the grid into blocks, in which no module repeats", (2, 2, 1), min=1)
    sockets: str = setting(
        "String", "Sockets", "Only the exits with these sockets count. A module stands for those of its exits"
    )
    share: float = spec_setting(rules.PatchesRule, "share", "Share", subtype="FACTOR")
    size: int = spec_setting(rules.PatchesRule, "size", "Size")
    shape: str = setting(
        "Enum",
        "Shape",
        "The form of the network",
        items=[
            ("any", "Any", "Whatever the modules make"),
            ("tree", "Tree", "No way leads round in a ring"),
            ("loop", "One Loop", "A closed circuit with no fork"),
            ("no_dead_ends", "No Dead Ends", "Every way leads on, or off the grid"),
        ],
    )
    borders: set[str] = setting(
        "Enum",
        "Leaves By",
        "It leaves the grid by each of these sides. Walls is any one of them",
        items=SIDES,
        options={"ENUM_FLAG"},
    )
    minimal: bool = spec_setting(rules.ConnectedRule, "minimal", "Minimal")
    field: str = setting("String", "Field", "The field that it follows")
    chance: float = spec_setting(rules.ZoneRule, "chance", "Chance", subtype="FACTOR")
    only: bool = spec_setting(rules.ZoneRule, "only", "Only There")
    curve: Object | None = props.PointerProperty(
        type=Object, name="Curve", description="The line to follow", poll=lambda _, it: it.type == "CURVE"
    )
    points: str = setting("String", "Points", f"{ABOUT_POINTS}. A curve takes their place")
    layer: int = spec_setting(rules.RouteRule, "layer", "Layer")
    longest: int = spec_setting(rules.StraightRule, "longest", "Longest")
    on: str = _modules("On", "What they may stand on. Empty for all that is not empty")
    reach: int = spec_setting(rules.SupportRule, "reach", "Reach")
    # The keys of an imported constraint that have no widget, as JSON.
    extra: str = props.StringProperty(default="{}")


@with_properties
class ScatterRule(PropertyGroup):
    """Some pieces of the kit that are no modules, and the tiles that they stand on."""

    name: str = setting("String", "Name", "Name of the rule")
    pieces: str = _modules("Pieces", "What is scattered, where * stands for any text")
    on: str = _modules("On", "The modules that they stand on")
    beside: str = _modules("Beside", "Modules of which one must be next door, which they then face")
    place: str = setting(
        "Enum",
        "Place",
        "Where on a tile they stand",
        items=[
            ("anywhere", "Anywhere", "On any level spot, turned at random"),
            ("middle", "In the Middle", "Facing a side of the cell"),
            ("path", "On the Path", "On the right of the way to an exit, as a car drives"),
            ("rim", "At the Rim", "At a side that is no exit, facing the middle"),
        ],
    )
    chance: float = spec_setting(Scatter, "chance", "Chance", subtype="FACTOR")
    field: str = spec_setting(Scatter, "field", "Field")
    count: int = spec_setting(Scatter, "count", "Count")
    clump: int = spec_setting(Scatter, "clump", "Clump")


def _length(table: type, name: str, label: str, **options: Any) -> Any:
    return spec_setting(table, name, label, subtype="DISTANCE", **options)


@with_properties
class Fill(LevelSettings, PropertyGroup):
    """The settings, volume and constraints of a fill."""

    cell_size: float = _length(grid_spec.GridBuild, "cell_size", "Cell Size")
    cell_depth: float = _length(
        grid_spec.GridBuild, "cell_depth", "Cell Depth", default=0, min=0, about="Along Y. 0 is the cell size"
    )
    cell_height: float = _length(
        grid_spec.GridBuild,
        "cell_height",
        "Cell Height",
        default=0,
        min=0,
        about="Height of a layer. 0 is the cell size",
    )
    origin: tuple[float, float, float] = setting(
        "FloatVector",
        "Origin",
        "Where a module's origin lies in its cell, from 0 to 1",
        default=(0.5, 0.5, 0),
        min=-1,
        max=2,
        subtype="XYZ",
    )
    tolerance: float = _length(KitSource, "tolerance", "Tolerance", precision=4, step=0.1)
    overhang: float = _length(
        KitSource, "overhang", "Overhang", about="How far a module may stand out of its cell"
    )
    hollow: bool = spec_setting(KitSource, "hollow", "Hollow")
    rules: str = setting(
        "Enum",
        "Rules",
        "What decides which modules may touch",
        items=[
            ("sockets", "Sockets", "Modules may touch where their meshes match at the cell's face"),
            ("adjacent", "Example: Pairs", "Modules may touch as they do in an example"),
            ("overlapping", "Example: Patches", "Each small patch of the result is found in an example"),
        ],
    )
    example: Collection | None = props.PointerProperty(
        type=Collection,
        name="Example",
        description="A collection with copies of the modules, arranged by hand",
    )
    window: int = setting(
        "Int", "Patch Size", "Cells along each side of a patch", default=2, min=1, max=grid_spec.MAX_WINDOW
    )
    symmetry: int = spec_setting(grid_spec.Sample, "symmetry", "Symmetry")
    example_wraps: bool = setting("Bool", "Repeats", "The example's last row and column are beside its first")
    air_weight: float = setting(
        "Float",
        "Air Weight",
        "How often a cell stays empty, relative to the modules",
        default=1,
        min=0,
        max=1e6,
        soft_max=100,
    )

    volume: str = setting(
        "Enum",
        "Volume",
        "What to fill",
        items=[
            ("box", "Box", "A box of square cells", "MESH_CUBE", 0),
            ("hex", "Hexagons", "Layers of hexagonal cells", "SEQ_CHROMA_SCOPE", 1),
            ("inside", "Inside a Mesh", "The cells whose middles lie inside a closed mesh", "MOD_REMESH", 2),
            (
                "surface",
                "On a Mesh",
                "The faces of a quad mesh, with the modules bent to fit",
                "MESH_UVSPHERE",
                3,
            ),
        ],
    )
    size: Triple = _cells("Size", "Cells along each axis", (10, 10, 1), min=1, soft_max=64)
    target: Object | None = props.PointerProperty(
        type=Object,
        name="Mesh",
        description="The mesh to fill or to cover",
        poll=lambda _, it: it.type == "MESH",
    )
    wrap: set[str] = setting(
        "Enum",
        "Wrap",
        "Axes along which the last cell is beside the first, so that the level can be tiled",
        items=[(it, it.upper(), "Wrap along this axis") for it in "xyz"],
        options={"ENUM_FLAG"},
    )
    endless: bool = spec_setting(grid_spec.Grid, "endless", "Endless")
    window_origin: tuple[int, int] = setting(
        "IntVector",
        "First Cell",
        "Where the window lies in the endless world",
        size=2,
        min=-grid_spec.MAX_WORLD,
        max=grid_spec.MAX_WORLD,
    )
    order: str = setting(
        "Enum",
        "Order",
        "Which cell is decided next",
        items=[
            ("scanline", "One Front", "The fastest, and the surest on large grids"),
            ("entropy", "Fewest Options", "Slower. It decides the most constrained cell first"),
        ],
    )
    budget: int = setting(
        "Int", "Search Budget", "Steps to take before giving up. 0 suits the grid's size", min=0
    )
    chunk: int = setting(
        "Int",
        "Merge Chunks",
        "Join the modules into one mesh for each block of this many cells. 0 keeps linked instances",
        min=0,
        soft_max=32,
    )
    constraints: Items[FillConstraint] = props.CollectionProperty(type=FillConstraint)
    active_constraint: int = setting("Int", "Constraint", "Constraint to edit", min=0)
    scatter: Items[ScatterRule] = props.CollectionProperty(type=ScatterRule)
    active_scatter: int = setting("Int", "Rule", "Rule to edit", min=0)
    fields: Items[FillField] = props.CollectionProperty(type=FillField)
    active_field: int = setting("Int", "Field", "Field to edit", min=0)
    brush_modules: str = _modules("Paint", "What the brush lays down")
    brush_radius: float = setting(
        "Float", "Radius", "The brush's radius in cells", default=2, min=0.5, max=256, soft_max=16
    )
    brush_chance: float = setting(
        "Float",
        "Density",
        "The share of the painted cells that get the modules",
        default=1,
        min=0.1,
        max=1,
        subtype="FACTOR",
    )
    # The module that the panel shows while the active object is none.
    picked: Object | None = props.PointerProperty(type=Object)
    # The tables of an imported spec that have no widget, as JSON.
    extra: str = props.StringProperty(default="{}")

    def shown_constraint(self) -> FillConstraint | None:
        """The constraint that is chosen in the list, if there is one."""
        return item_at(self.constraints, self.active_constraint)


def fill_of(obj: Any) -> Fill:
    """The fill settings of an object."""
    settings: Fill = obj.undercroft_fill
    return settings


CLASSES = (FillField, FillConstraint, ScatterRule, Fill)
