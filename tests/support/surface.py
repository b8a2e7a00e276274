"""The list of public names, and the names that the product has, in the line format of that list.

Only the list makes a name public. Operators and settings are found only while the add-on is registered.
"""

import inspect

import bpy

from support.specs import ROOT
from undercroft import generator
from undercroft.blender_addon.cli.arguments import parser
from undercroft.generator.spec_reading import json_schema

PUBLIC_LIST = ROOT / "docs" / "public-names.txt"


def public_names():
    return set(PUBLIC_LIST.read_text("utf-8").splitlines())


def exported_by_the_package():
    return {f"python {name}" for name in generator.__all__}


def python_names():
    """What the package exports, with its parameters and attributes."""
    spec = generator.parse({"grid": {"size": [1, 1]}, "modules": {"field": {}}})
    # Some attributes exist only on an instance.
    instances = {
        "Diagnostic": generator.Diagnostic("refused", (), "", ""),
        "GenerationError": generator.GenerationError([]),
        "Search": generator.Search(spec),
    }
    names = exported_by_the_package()
    for name in generator.__all__:
        thing = getattr(generator, name)
        names.update(f"python {name}({parameter})" for parameter in inspect.signature(thing).parameters)
        names.update(f"python {name}.{member}" for member in dir(instances.get(name, thing)))
    return names


def operator_names():
    names = set()
    for name in dir(bpy.ops.undercroft):
        names.add(f"operator {name}")
        names.update(_properties(getattr(bpy.ops.undercroft, name).get_rna_type(), f"operator {name}"))
    return names


def setting_names():
    owners = (
        (bpy.types.Object, "undercroft"),
        (bpy.types.Object, "undercroft_fill"),
        (bpy.types.Mesh, "undercroft"),
    )
    groups = [
        (owner.bl_rna.properties[name].fixed_type, f"setting {owner.__name__}.{name}")
        for owner, name in owners
    ]
    names = set()
    for group, prefix in groups:
        names.update(_properties(group, prefix))
        for setting in group.properties:
            inner = getattr(setting, "fixed_type", None)
            if setting.is_runtime and inner and getattr(inner.base, "identifier", "") == "PropertyGroup":
                groups.append((inner, f"{prefix}.{setting.identifier}"))
    return names


def _properties(owner, prefix):
    for setting in owner.properties:
        if setting.is_runtime:
            yield f"{prefix}.{setting.identifier}"
            for item in getattr(setting, "enum_items", ()):
                yield f"{prefix}.{setting.identifier}={item.identifier}"


def flags():
    """Every flag of the command line, with each of its choices."""
    whole = parser()
    commands = whole._subparsers._group_actions[0].choices
    parsers = {"command": whole} | {
        f"command {name}": it for name, it in commands.items() if name != "worker"
    }
    names = set()
    for prefix, command in parsers.items():
        for action in command._actions:
            for flag in action.option_strings:
                names.add(f"{prefix} {flag}")
                names.update(f"{prefix} {flag} {choice}" for choice in action.choices or ())
    return names


def spec_keys():
    return set(_keys(json_schema(), "spec"))


def _keys(schema, path):
    for option in schema.get("anyOf", ()):
        yield from _keys(option, path)
    for name, it in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _keys(it, f"{path}.{name}")
    for inner in filter(None, (schema.get("items"), schema.get("additionalProperties"))):
        yield from _keys(inner, path)


def extras(nodes):
    """The `uc_` extras of these glTF nodes, and their values of `uc_kind`."""
    names = {f"extra {key}" for node in nodes for key in node.extras if key.startswith("uc_")}
    return names | {f"extra uc_kind={node.kind}" for node in nodes if node.kind}
