"""The module that a fill's panels show, and properties that edit it.

The properties hang from the fill, because Blender makes no undo step for those of the window manager.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
from bpy.types import Context, Object, PropertyGroup

from ....generator.common.lattice import TRANSFORM_WORDS
from ....generator.kits.module_spec import MAX_MODULE_SIDE, Module
from ....generator.scene.nodes import MODULE
from ...common.fields import props, setting, spec_setting, with_properties
from ...common.hierarchy import lineage
from ...common.names import joined_tags, split_tags
from ...ui import state
from ...ui.view import select_only
from ..pins.locating import modules_in
from ..properties import fill_of
from .settings import module_of, store_module

_MOST_TAGS = 16


class Shown(NamedTuple):
    """The module that a fill's panels show, by its name and its piece."""

    fill: Object
    name: str
    piece: Object

    @property
    def module(self) -> Module:
        """The module's present keys."""
        return module_of(*self)

    def store(self, module: Module) -> None:
        """Store new keys for the module, and have the fill checked again."""
        store_module(*self, module)
        self.fill.update_tag()
        state.status_of(self.fill).needs_check = True


def shown_module(context: Context, fill: Object) -> Shown | None:
    """The module to show: that of the active object, or else the one that was picked in the list."""
    modules = modules_in(fill_of(fill).kit)
    names = {obj: name for name, obj in modules.items()}
    active = context.view_layer.objects.active if context.view_layer else None
    chosen = [*lineage(active if active and active.select_get() else None), fill_of(fill).picked]
    wishes = [*(names.get(it) or it.get(MODULE) for it in chosen if it), *modules]
    return next((Shown(fill, it, modules[it]) for it in wishes if it in modules), None)


def choose_module(context: Context, fill: Object, piece: Object) -> None:
    """Show this piece's module in the panels, and select the piece if it is visible."""
    fill_of(fill).picked = piece
    if context.mode == "OBJECT":
        select_only(context, [piece if piece.visible_get() else fill])


def _bound(
    key: str, read: Callable[[Any], Any] = lambda it: it, write: Callable[[Any], Any] = lambda it: it
) -> Any:
    def get(owner: Any) -> Any:
        shown = shown_module(bpy.context, owner.id_data)
        return read(getattr(shown.module if shown else Module(), key))

    def put(owner: Any, value: Any) -> None:
        if shown := shown_module(bpy.context, owner.id_data):
            module = shown.module
            shown.store(replace(module, **{key: write(value)}, stated=module.stated | {key}))

    return {"get": get, "set": put}


def _transforms_number(words: tuple[str, ...]) -> int:
    return TRANSFORM_WORDS.index(words[0]) if len(words) == 1 and words[0] in TRANSFORM_WORDS else 2


def _get_listed(owner: Any) -> int:
    shown, kit = shown_module(bpy.context, owner.id_data), fill_of(owner.id_data).kit
    return kit.all_objects[:].index(shown.piece) if shown and kit else -1


def _set_listed(owner: Any, index: int) -> None:
    if (kit := fill_of(owner.id_data).kit) and 0 <= index < len(kit.all_objects):
        choose_module(bpy.context, owner.id_data, kit.all_objects[index])


@with_properties
class ShownModule(PropertyGroup):
    """The settings of the shown module, which are stored on its piece."""

    listed: int = setting("Int", "Module", "Click a module to edit it", get=_get_listed, set=_set_listed)
    share: float = spec_setting(
        Module,
        "share",
        "Share",
        about="The share of the cells that it gets, where the rules allow. At 0 its weight decides",
        subtype="FACTOR",
        **_bound("share", lambda it: it or 0, lambda it: round(it, 4) or None),
    )
    weight: float = spec_setting(
        Module, "weight", "Weight", soft_max=100, **_bound("weight", write=lambda it: round(it, 4))
    )
    transforms: str = setting(
        "Enum",
        "Transforms",
        "How the module may be turned",
        items=[
            ("none", "None", "Only as it is modeled"),
            ("rotate", "Rotate", "Turned to face any side"),
            ("all", "Rotate and Mirror", "Turned and mirrored"),
        ],
        **_bound("transforms", _transforms_number, lambda it: (TRANSFORM_WORDS[it],)),
    )
    tags: str = setting(
        "String",
        "Tags",
        "Words, between commas, that stand for the module in constraints",
        **_bound("tags", joined_tags, lambda it: split_tags(it)[:_MOST_TAGS]),
    )
    anchor: bool = spec_setting(Module, "anchor", "Anchor", **_bound("anchor"))
    size: tuple[int, int, int] = setting(
        "IntVector",
        "Cells",
        "Cells that the module spans, from the one that its origin lies in",
        min=1,
        max=MAX_MODULE_SIDE,
        default=(1, 1, 1),
        subtype="XYZ",
        **_bound("size", write=tuple),
    )


_TYPES: Any = bpy.types


def register() -> None:
    bpy.utils.register_class(ShownModule)
    _TYPES.Object.undercroft_shown = props.PointerProperty(type=ShownModule)


def unregister() -> None:
    del _TYPES.Object.undercroft_shown
    bpy.utils.unregister_class(ShownModule)
