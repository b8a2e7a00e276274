"""Declaring Blender properties with their Python types, and from the spec's own keys."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import bpy
import numpy as np

from ...generator.schema.values import Flag, Number, Span, Whole, keys_of
from .units import scene_unit

# Each length has a twin with this at the end of its name, which the panels show if a unit is no meter.
IN_UNITS = "_in_units"
_LENGTHS = ("DISTANCE", "TRANSLATION")

Class = TypeVar("Class", bound=type)
Item = TypeVar("Item", covariant=True)

# The stubs say that these functions return nothing.
props: Any = bpy.props


if TYPE_CHECKING:

    class Items(Protocol[Item]):
        """A collection property."""

        def __iter__(self) -> Iterator[Item]: ...
        def __len__(self) -> int: ...
        def __getitem__(self, index: int) -> Item: ...
        def add(self) -> Item: ...
        def remove(self, index: int) -> None: ...
        def clear(self) -> None: ...

else:
    # `typing` would cache the item classes, and bpy 4 hangs at exit while anything still holds it.
    Items = list


def item_at(items: "Items[Item]", index: int) -> Item | None:
    """The item of a collection property at this index, if there is one."""
    return items[index] if index < len(items) else None


def set_if_changed(owner: Any, **values: Any) -> None:
    """Sets those properties that differ.

    Setting any would have Blender evaluate the object's children again.
    """
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)


def with_properties(cls: Class) -> Class:
    """Lets a class say `seed: int = IntProperty()`, where Blender wants the property as the annotation."""
    declared = {name: it for name, it in vars(cls).items() if isinstance(it, props._PropertyDeferred)}
    for name in declared:
        delattr(cls, name)
    lengths = {name: it for name, it in declared.items() if it.keywords.get("subtype") in _LENGTHS}
    cls.__annotations__ = declared | {name + IN_UNITS: _in_units(name, it) for name, it in lengths.items()}
    return cls


def _in_units(name: str, length: Any) -> Any:
    """A view of a length that is stored in meters. Blender takes what it shows to be in the scene's units."""

    def get(owner: Any) -> Any:
        return (np.array(getattr(owner, name)) / scene_unit()).tolist()

    def put(owner: Any, value: Any) -> None:
        setattr(owner, name, (np.array(value) * scene_unit()).tolist())

    shown = {
        key: it for key, it in length.keywords.items() if key in ("name", "description", "subtype", "options")
    }
    return length.function(**shown, get=get, set=put)


def setting(kind: str, label: str, about: str, **options: Any) -> Any:
    """A property of the kind "Int", "Enum" and so on, that cannot be animated."""
    return getattr(props, f"{kind}Property")(name=label, description=about, **{"options": set(), **options})


def spec_setting(table: type, name: str, label: str, **options: Any) -> Any:
    """A property with a spec key's default, limits and description. 0 stands for a number left out.

    For a range, it holds the least.
    """
    key = keys_of(table)[name]
    about = options.pop("about", key.about)
    if isinstance(key.kind, Span):
        options = {
            "default": key.default[0],
            "min": int(key.kind.item.low),
            "max": int(key.kind.item.high),
            **options,
        }
        return setting("Int", label, about, **options)
    if isinstance(key.kind, Whole):
        low = 0 if key.default is None else int(key.kind.low)
        options = {"default": key.default or 0, "min": low, "max": int(key.kind.high), **options}
        return setting("Int", label, about, **options)
    if isinstance(key.kind, Number):
        options = {"default": key.default or 0, "min": key.kind.low, "max": key.kind.high, **options}
        return setting("Float", label, about, **options)
    kind = "Bool" if isinstance(key.kind, Flag) else "String"
    return setting(kind, label, about, **{"default": key.default, **options})


def file_path_setting() -> Any:
    """An operator's property for the path that the file browser gives."""
    return setting("String", "File Path", "Path of the file", subtype="FILE_PATH", options={"SKIP_SAVE"})


def file_filter_setting(pattern: str) -> Any:
    """An operator's property for the files that the file browser shows."""
    return setting("String", "Filter", "Files to show", default=pattern, options={"HIDDEN"})
