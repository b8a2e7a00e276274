"""The keys of a fill's modules, which are stored on the kit's pieces."""

import json

from bpy.types import Object

from ....generator.common.lattice import HEX, SQUARE, Lattice
from ....generator.grid.modules.deriving import overridden
from ....generator.kits.module_spec import MODULE, Module
from ....generator.schema.values import Place
from ...kits.pieces import module_settings, store_module_settings
from ..properties import fill_of


def lattice_of(fill: Object) -> Lattice:
    """The geometry of a fill's cells."""
    return HEX if fill_of(fill).volume == "hex" else SQUARE


def module_of(fill: Object, name: str, piece: Object) -> Module:
    """A piece's module, with what an imported spec has said about a kit that was in the file already."""
    data = json.loads(fill_of(fill).extra).get("modules", {}).get(name, {})
    return overridden(module_settings(piece), Place((), []).read(MODULE, data) or Module())


def store_module(fill: Object, name: str, piece: Object, module: Module) -> None:
    """Store a module's keys on its piece, in place of what an imported spec has said about it."""
    store_module_settings(piece, module)
    extra = json.loads(fill_of(fill).extra)
    if extra.get("modules", {}).pop(name, None) is not None:
        fill_of(fill).extra = json.dumps(extra)
