"""Finds the themes and the rules for enemies and loot that no room will ever get."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from ...common.diagnostics import Diagnostic, KeyPath, nearest, no_effect, quote
from ...common.palette import CORRIDOR
from ..flow import Flow
from ..spec import Spec

# Stricter than for a suggestion, which would take "store" for "start".
_LIKENESS = 0.8


def idle_rules(spec: Spec, flow: Flow) -> Iterator[Diagnostic]:
    """Warns of roles, tags and depths that match no room, and of budgets that buy nothing."""
    if not (spec.themes or spec.spawns):
        return
    special = spec.recipe.rooms if spec.recipe else ()
    roles = {it.casefold() for it in (CORRIDOR, *special, *(room.role for room in spec.rooms.values())) if it}
    themed = {role.casefold() for it in spec.themes.values() for role in it.roles}
    for name, theme in spec.themes.items():
        # Themes are shared between levels, so a role that is missing here counts only if it looks misspelled.
        for role in (it.casefold() for it in theme.roles):
            if role not in roles and get_close_matches(role, roles - themed, cutoff=_LIKENESS):
                yield from _unmatched("role", [role], roles - themed, ("themes", name, "roles"))
    # A room's tags are all among those of the templates.
    tags = {tag for it in spec.templates.values() for tag in it.tags}
    for name, rule in spec.spawns.items():
        subject = ("spawns", name)
        yield from _unmatched("role", map(str.casefold, rule.roles), roles, (*subject, "roles"))
        yield from _unmatched("tag", rule.tags, tags, (*subject, "tags"))
        if rule.depth and rule.depth[0] > (deepest := max(flow.depths.values(), default=0)):
            message = f"No room is more than {deepest} deep, so {quote(name)} goes nowhere."
            yield no_effect((*subject, "depth"), message, "Lower the depth.")
        cheapest = min((it.cost for it in rule.variants.values()), default=1)
        if rule.budget and max(rule.budget) < cheapest and not (rule.count and rule.count[0]):
            message = f"The budget of {quote(name)} buys nothing, since the least cost is {cheapest:g}."
            yield no_effect((*subject, "budget"), message, "Raise the budget, or lower a cost.")


def _unmatched(
    what: str, words: Iterable[str], known: Collection[str], subject: KeyPath
) -> Iterator[Diagnostic]:
    for word in (it for it in words if it not in known):
        close = nearest(word, sorted(known))
        fix = f"Did you mean {quote(close)}?" if close else f"Give a room that {what}, or remove it."
        yield no_effect(subject, f"No room has the {what} {quote(word)}.", fix)
