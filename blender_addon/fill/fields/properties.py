"""What a .blend file stores about a fill's fields.

Stored files must keep opening: rename nothing, change no default, and only append to an enum.
"""

from bpy.types import Object, PropertyGroup

from ....generator.grid.fields.spec import Field
from ...common.fields import props, setting, spec_setting, with_properties

KINDS = [
    ("noise", "Noise", "Patches that change with the seed"),
    ("gradient", "Gradient", "Rises from one point to another, or along a curve's way from end to end"),
    ("distance", "Distance", "Is 1 at an object, a curve or some points, and falls away from there"),
    ("island", "Island", "Is 1 in the middle of the grid, and 0 at its edges"),
    ("image", "Image", "The brightness of a PNG file, such as a heightmap"),
    ("values", "Painted", "What the brush has left"),
    ("terrain", "Terrain", "The height of a mesh over each cell, for a Ground constraint"),
]
ABOUT_POINTS = 'Spots in cells from the corner of the grid, such as "2 3, 10 4.5"'


@with_properties
class FillField(PropertyGroup):
    """A number from 0 to 1 for each column of cells."""

    name: str = setting("String", "Name", "The name by which constraints and props use it")
    kind: str = setting("Enum", "Kind", "Where its numbers come from", items=KINDS)
    size: float = spec_setting(Field, "size", "Size", soft_max=64)
    source: Object | None = props.PointerProperty(
        type=Object, name="Object", description="What it is measured on"
    )
    points: str = setting("String", "Points", f"{ABOUT_POINTS}. An object takes their place")
    radius: float = spec_setting(Field, "radius", "Radius", soft_max=64)
    image: str = setting("String", "Image", "A PNG file that is stretched over the grid", subtype="FILE_PATH")
    rough: float = spec_setting(Field, "rough", "Rough", subtype="FACTOR")
    range: tuple[float, float] = setting(
        "FloatVector",
        "Range",
        "The numbers that become 0 and 1. Swapped, they turn it over",
        size=2,
        default=(0, 1),
        min=0,
        max=1,
    )
    # The rows of a painted field, as JSON.
    painted: str = props.StringProperty(default='["0"]')


CLASSES = (FillField,)
