"""Gives a spec the graph that its recipe stands for, with the numbers and the themes that a seed draws."""

from collections.abc import Mapping
from dataclasses import replace

from ...common.diagnostics import GenerationError, nearest, quote, refusal
from ...common.palette import CORRIDOR
from ...common.seeds import Stream
from ..spec import Spec
from .growth import Growth, NoSpace, Numbers
from .spec import NUMBERS, SMALL_KEY, Range, Recipe

# A small recipe may be tight, and is cheap to try again.
_ROOMS_TRIED = 800


def with_graph(spec: Spec, seed: int) -> Spec:
    """The spec with the rooms that its recipe gives for this seed. Raises `GenerationError`."""
    if not (recipe := spec.recipe):
        return spec
    _refuse_if_wrong(spec, recipe, easiest := _numbers(recipe, None))
    stream, draws, crowded = Stream(seed, "recipe"), Stream(seed, "recipe/numbers"), ""
    tries = max(_ROOMS_TRIED // (easiest.main_path + easiest.branches + easiest.loops), 10)
    # If no numbers that it draws will do, the easiest may.
    for numbers in [
        *(_numbers(recipe, draws) for _ in range(tries)),
        *[easiest] * tries * _has_range(recipe),
    ]:
        try:
            if numbers.least_path <= numbers.main_path:
                return _with_growth(spec, recipe, Growth(numbers, stream))
        except NoSpace as error:
            crowded = str(error)
    what = "special rooms" if crowded == "rooms" else crowded.replace("_", " ")
    message = f"A main path of {easiest.main_path} rooms, with its locks and floors, "
    message += f"has no space for so many {what}."
    raise _refusal(spec, (crowded,), message, f"Lengthen it, or ask for fewer {what}, locks or floors.")


def _ranges(recipe: Recipe) -> Mapping[str, Range]:
    return {name: getattr(recipe, name) for name in NUMBERS}


def _has_range(recipe: Recipe) -> bool:
    return any(
        least < most
        for least, most in (*_ranges(recipe).values(), *(it.count for it in recipe.rooms.values()))
    )


def _numbers(recipe: Recipe, stream: Stream | None) -> Numbers:
    """Draws from each range. With no stream it takes the longest main path and the fewest of the rest."""
    drawn = {
        name: stream.within(it) if stream else it[name == "main_path"] for name, it in _ranges(recipe).items()
    }
    special = [
        (role, it.place)
        for role, it in recipe.rooms.items()
        for _ in range(stream.within(it.count) if stream else it.count[0])
    ]
    return Numbers(**drawn, special=special)


def _refuse_if_wrong(spec: Spec, recipe: Recipe, easiest: Numbers) -> None:
    if spec.rooms or spec.connections:
        raise _refusal(spec, (), "The spec has both a recipe and rooms.", "Remove one or the other.")
    if easiest.least_path > easiest.main_path:
        what = "locks, floors and special rooms" if easiest.special else "locks and floors"
        message = f"These {what} need a main path of {easiest.least_path} rooms."
        raise _refusal(spec, ("main_path",), message, "Lengthen it, or ask for fewer.")
    for role in (it for it in recipe.rooms if it.casefold() in ("start", "goal", CORRIDOR)):
        message = f"A special room cannot have the role {quote(role)}, which the recipe gives by itself."
        raise _refusal(spec, ("rooms", role), message, "Pick another role.")
    for name in (it for it in recipe.themes if it not in spec.themes):
        close = nearest(name, spec.themes)
        fix = f"Did you mean {quote(close)}?" if close else "Add that theme, or take it out of the recipe."
        raise _refusal(spec, ("themes",), f"There is no theme {quote(name)}.", fix)


def _with_growth(spec: Spec, recipe: Recipe, growth: Growth) -> Spec:
    tags = {tag for template in spec.templates.values() for tag in template.tags}
    rooms, connections = growth.rooms(tags), growth.connections()
    if recipe.themes:
        # A role that has a theme of its own keeps it at any depth.
        themed = {role.casefold() for it in spec.themes.values() for role in it.roles}
        stages = growth.stages(len(recipe.themes))
        for name, room in rooms.items():
            if room.role.casefold() not in themed:
                rooms[name] = replace(room, theme=recipe.themes[stages[name]])
        if CORRIDOR not in themed:
            connections = [
                replace(it, theme=recipe.themes[min(map(stages.__getitem__, it.between))])
                for it in connections
            ]
    has_small_keys = any(it.lock == SMALL_KEY for it in connections)
    used_up = tuple(dict.fromkeys((*spec.used_up, *[SMALL_KEY] * has_small_keys)))
    return replace(
        spec,
        recipe=None,
        rooms=rooms,
        connections=tuple(connections),
        used_up=used_up,
        grown_themes=recipe.themes,
    )


def _refusal(spec: Spec, keys: tuple[str, ...], message: str, fix: str) -> GenerationError:
    return refusal(message, fix, "bad-recipe", ("recipe", *keys), spec.file)
