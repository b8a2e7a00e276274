"""Finds what cannot hold in a grid that has no end."""

from collections.abc import Iterator

from ...common.diagnostics import Diagnostic, bad, quote
from ...common.messages import ConstraintName, Message
from .. import constraint_spec as rules
from ..spec import GridSpec

_WHOLE_GRID = "It is about the whole grid, or about single cells."
_ACROSS_BLOCKS = "It reaches further than from one cell to the next."


def endless_problems(spec: GridSpec) -> Iterator[Diagnostic]:
    """Reports each constraint and field of an endless grid that needs a border, or the whole at once."""
    for index, rule in enumerate(spec.constraints):
        if reason := _why_not(rule):
            title = ConstraintName(index, rules.KIND_OF[type(rule)], True)
            yield bad(
                ("constraints", index),
                Message(title, f" cannot hold in an endless grid. {reason}"),
                "Remove it.",
            )
    for name, field in spec.fields.items():
        if field.kind in ("island", "image", "values"):
            message = f"The field {quote(name)} is stretched over the grid, and an endless one has no size."
            yield bad(("fields", name), message, "Use noise, a gradient or a distance.")
    if (sample := spec.sample) and sample.ground and len(sample.drawing or sample.image) == 1:
        yield bad(("sample", "ground"), "An endless grid has no bottom row.", "Remove the key.")


def _why_not(rule: rules.Rule) -> str:
    match rule:
        case (
            rules.LayersRule()
            | rules.ZoneRule()
            | rules.GroundRule()
            | rules.ShareRule()
            | rules.SupportRule(reach=0)
        ):
            return ""
        case rules.BorderRule():
            return "" if set(rule.sides) <= {"+z", "-z"} else "Only the top and the bottom are borders there."
        case rules.PinRule(drawing=None, at=None) | rules.BanRule(at=None) if (
            *rule.start[:2],
            *rule.end[:2],
        ) == (0, 0, -1, -1):
            return ""
        case rules.PatchesRule():
            return "A zone with a field of noise does the same."
        case rules.SeparationRule() | rules.StraightRule() | rules.SupportRule():
            return _ACROSS_BLOCKS
    return _WHOLE_GRID
