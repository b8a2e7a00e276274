"""The built-in constraints."""

from ... import constraint_spec as spec
from ..constraint import Constraint
from .all_different import AllDifferent
from .connected import Connected
from .count import Count
from .fixed import Ban, Border, Layers, Pin
from .mirror import Mirror
from .patches import Patches
from .separation import Separation
from .support import Support
from .ways import Route, Straight
from .zones import Ground, Zone


def constraint_for(rule: spec.Rule) -> Constraint:
    """The constraint that enforces a rule of the spec."""
    match rule:
        case spec.PinRule():
            return Pin(rule)
        case spec.BanRule():
            return Ban(rule)
        case spec.BorderRule():
            return Border(rule)
        case spec.LayersRule():
            return Layers(rule)
        case spec.CountRule():
            return Count(rule)
        case spec.SeparationRule():
            return Separation(rule)
        case spec.MirrorRule():
            return Mirror(rule)
        case spec.ConnectedRule():
            return Connected(rule)
        case spec.PatchesRule():
            return Patches(rule)
        case spec.ShareRule():
            # All shares are met together, by `Shares`.
            return Constraint()
        case spec.ZoneRule():
            return Zone(rule)
        case spec.GroundRule():
            return Ground(rule)
        case spec.RouteRule():
            return Route(rule)
        case spec.StraightRule():
            return Straight(rule)
        case spec.SupportRule():
            return Support(rule)
    assert isinstance(rule, spec.AllDifferentRule)
    return AllDifferent(rule)
