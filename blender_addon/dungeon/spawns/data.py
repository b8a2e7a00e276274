"""A dungeon's spawn rules, from and to spec data."""

import tomllib
from collections.abc import Mapping
from typing import Any

from bpy.types import Object

from ....generator.common.diagnostics import quote, refusal
from ....generator.dungeon.furnishing import spawn_spec
from ...common.names import cleaned, joined_tags, split_tags, unused
from ...kits.pieces import Pieces, pieces_in
from ..properties import Dungeon
from .properties import SpawnRule, SpawnVariant

_OPTIONAL, _LISTS, _VALUES = ("count", "budget", "depth"), ("roles", "tags"), ("curve", "path", "place")


def spawn_entries(dungeon: Dungeon) -> list[SpawnRule | SpawnVariant]:
    """The rules and their variants, each of which may have a piece."""
    return [*dungeon.spawns, *(it for rule in dungeon.spawns for it in rule.variants)]


def spawns_data(dungeon: Dungeon, pieces: Pieces) -> dict[str, Any]:
    """The rules as spec data. Raises `GenerationError`."""
    names: dict[Object | None, str] = {family[0].obj: name for name, family in pieces.families.items()}
    rules: dict[str, Any] = {}
    for rule in dungeon.spawns:
        name, variants = unused(cleaned(rule.name).strip() or "spawn", rules), dict[str, Any]()
        for variant in rule.variants:
            own = {"weight": variant.weight, "cost": variant.cost, **_shown(variant, name, names)}
            variants[unused(cleaned(variant.name).strip() or "variant", variants)] = own
        rules[name] = {
            **{key: getattr(rule, key)[:] for key in _OPTIONAL if getattr(rule, f"use_{key}")},
            **{key: split_tags(getattr(rule, key)) for key in _LISTS},
            **{key: getattr(rule, key) for key in _VALUES},
            **_shown(rule, name, names),
            "variants": variants,
        }
    return rules


def _shown(entry: SpawnRule | SpawnVariant, rule: str, names: Mapping[Object | None, str]) -> dict[str, Any]:
    try:
        properties = tomllib.loads(f"own = {{{entry.properties.strip(' ,')}}}")["own"]
    except tomllib.TOMLDecodeError as error:
        message, fix = (
            f"The properties of {quote(entry.name)} cannot be read.",
            'Write them as hp = 10, clan = "orc".',
        )
        raise refusal(message, fix, "bad-value", ("spawns", rule, "properties")) from error
    return {"piece": names.get(entry.piece, ""), "properties": properties}


def take_spawns(dungeon: Dungeon, rules: Mapping[str, spawn_spec.SpawnRule]) -> None:
    """Gives a dungeon that has its kit these rules, in place of its own."""
    pieces = pieces_in(dungeon.kit)
    dungeon.spawns.clear()
    for name, source in rules.items():
        _show(rule := dungeon.spawns.add(), name, source, pieces)
        for key in _OPTIONAL:
            setattr(rule, f"use_{key}", getattr(source, key) is not None)
            setattr(rule, key, getattr(source, key) or getattr(rule, key))
        for key in _LISTS:
            setattr(rule, key, joined_tags(getattr(source, key)))
        for key in _VALUES:
            setattr(rule, key, getattr(source, key))
        for own, stated in source.variants.items():
            _show(variant := rule.variants.add(), own, stated, pieces)
            variant.weight, variant.cost = stated.weight, stated.cost


def _show(
    entry: SpawnRule | SpawnVariant,
    name: str,
    source: spawn_spec.SpawnRule | spawn_spec.Variant,
    pieces: Mapping[str, Object],
) -> None:
    import tomlkit  # Only here, to keep it out of Blender's start-up time.

    entry.name, entry.piece = name, pieces.get(source.piece)
    entry.properties = ", ".join(tomlkit.dumps({key: it}).strip() for key, it in source.properties.items())
