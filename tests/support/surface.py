"""The names that programs may rely on. The add-on must be registered."""

import inspect
import re

import bpy

from support.specs import ROOT
from undercroft import generator
from undercroft.blender_addon.cli.arguments import parser
from undercroft.generator.spec_reading import json_schema

MANUAL = (ROOT / "docs" / "python.md").read_text("utf-8")


def public_names():
    return {*_python(), *_operators(), *_settings(), *_flags(), *_keys(json_schema(), "spec")}


def _python():
    for name in generator.__all__:
        yield f"python {name}"
        thing = getattr(generator, name)
        if inspect.isfunction(thing) or name == "Search":
            yield from (f"python {name}({it})" for it in inspect.signature(thing).parameters)
        is_data = name.endswith(("Spec", "Level"))
        members = ("to_dict", "from_dict")[: 1 + name.endswith("Level")] * is_data or (
            *dir(thing),
            *getattr(thing, "__annotations__", ()),
        )
        yield from (
            f"python {name}.{it}" for it in members if it[0] != "_" and re.search(rf"[`.]{it}[`(]", MANUAL)
        )


def _properties(owner, prefix):
    for it in (it for it in owner.properties if it.is_runtime and it.description and not it.is_hidden):
        yield f"{prefix}.{it.identifier}"
        yield from (f"{prefix}.{it.identifier}={item.identifier}" for item in getattr(it, "enum_items", ()))


def _operators():
    for name in (it for it in dir(bpy.ops.undercroft) if f"`{it}`" in MANUAL):
        yield f"operator {name}"
        yield from _properties(getattr(bpy.ops.undercroft, name).get_rna_type(), f"operator {name}")


def _settings():
    kinds = (
        (bpy.types.Object, "undercroft"),
        (bpy.types.Object, "undercroft_fill"),
        (bpy.types.Mesh, "undercroft"),
    )
    waiting = [
        (kind.bl_rna.properties[name].fixed_type, f"setting {kind.__name__}.{name}") for kind, name in kinds
    ]
    for group, prefix in waiting:
        yield from _properties(group, prefix)
        for it in (it for it in group.properties if it.is_runtime and hasattr(it, "fixed_type")):
            if getattr(it.fixed_type.base, "identifier", "") == "PropertyGroup":
                waiting.append((it.fixed_type, f"{prefix}.{it.identifier}"))


def _flags():
    for name, command in parser()._subparsers._group_actions[0].choices.items():
        for action in command._actions if name != "worker" else ():
            for flag in action.option_strings:
                yield from (f"command {name} {flag} {it}".strip() for it in ("", *(action.choices or ())))


def _keys(schema, path):
    for option in schema.get("anyOf", ()):
        yield from _keys(option, path)
    for name, it in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _keys(it, f"{path}.{name}")
    for inner in (it for key in ("items", "additionalProperties") if (it := schema.get(key))):
        yield from _keys(inner, path)
