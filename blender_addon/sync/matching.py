"""Decides which of a level's objects serves for which wanted one, and what becomes of the rest."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bpy.types import Object
from mathutils import Matrix

from ..common.hierarchy import differ, lineage
from ..common.names import is_renamed
from ..levels.properties import LevelSettings
from .edits.slots import overrides_of
from .edits.survey import Inspector, Survey
from .records import Record, RecordKey
from .wanted import Wanted


class Policy(Enum):
    """What becomes of an object that has a hand edit."""

    # It stays as it is, in place of the wanted one.
    KEEP = auto()
    # It stays while the wanted one is what it was made as, and is otherwise taken out of the level.
    SET_ASIDE = auto()
    DISCARD = auto()


@dataclass
class Plan:
    """What the reconciler is to do. A wanted object with no record gets a new one."""

    records: dict[RecordKey, Record] = field(default_factory=dict)
    # The wanted keys whose records keep their hand edits.
    kept: set[RecordKey] = field(default_factory=set)
    set_aside: list[Object] = field(default_factory=list)
    removed: list[Record] = field(default_factory=list)


def plan_changes(
    wanted: Sequence[Wanted], survey: Survey, settings: LevelSettings, policy_of: Callable[[Record], Policy]
) -> Plan:
    """Pairs records with wanted objects: by key first, and then untouched copies by recipe."""
    plan, left = Plan(), dict(survey.records)
    pairs = [(it, left.pop(it.key, None)) for it in wanted]
    pairs = _with_renamed_members(pairs, left) if left else pairs
    spare = list(left.values())
    for want, record in pairs:
        if not record:
            continue
        policy = policy_of(record) if record.is_edited else None
        if policy is Policy.SET_ASIDE and not record.is_deleted:
            policy = Policy.KEEP if _was_made_as(record, want) else policy
        if policy is Policy.KEEP:
            plan.records[want.key] = record
            plan.kept.add(want.key)
        elif _can_serve(record, want, policy):
            plan.records[want.key] = record
        else:
            spare.append(record)

    spare = _set_aside(plan, spare, survey, settings, policy_of)
    pool: defaultdict[str, list[Record]] = defaultdict(list)
    for record in spare:
        is_reusable = record.is_copy and record.place and not record.is_edited
        (pool[record.recipe] if is_reusable else plan.removed).append(record)
    for want in wanted:
        if want.key not in plan.records and pool.get(want.recipe):
            plan.records[want.key] = pool[want.recipe].pop()
    plan.removed += (record for records in pool.values() for record in records)
    return plan


def _with_renamed_members(
    pairs: list[tuple[Wanted, Record | None]], left: dict[RecordKey, Record]
) -> list[tuple[Wanted, Record | None]]:
    """Pairs an edited copy by its node and its place, if its source has been renamed or swapped."""
    by_node = defaultdict(list)
    for record in left.values():
        if record.is_copy and (record.is_edited or record.is_doubtful):
            by_node[record.key._replace(member=())].append(record)
    for index, (want, paired) in enumerate(pairs if by_node else ()):
        for record in by_node.get(want.key._replace(member=()), ()):
            if (
                not paired
                and want.recipe
                and record.key in left
                and not differ(_frame_of(record), want.matrix)
            ):
                pairs[index] = want, (paired := left.pop(record.key))
    return pairs


def _frame_of(record: Record) -> Matrix:
    return record.asked or (record.placed @ record.pivot if record.pivot else record.placed)


def _was_made_as(record: Record, want: Wanted) -> bool:
    was = record.content, record.recipe, record.shared_data
    return was == (want.content, want.recipe, want.shared_data) and not differ(_frame_of(record), want.matrix)


def _can_serve(record: Record, want: Wanted, policy: Policy | None) -> bool:
    """Whether the record's object can be made into the wanted one."""
    if not record.obj or record.is_copy != bool(want.recipe):
        return False
    if record.is_copy:
        return record.recipe == want.recipe and bool(record.place) and not record.is_edited
    return policy is not Policy.SET_ASIDE or record.is_deleted


def _set_aside(
    plan: Plan,
    spare: list[Record],
    survey: Survey,
    settings: LevelSettings,
    policy_of: Callable[[Record], Policy],
) -> list[Record]:
    """Plans to take the spare objects with the artist's work out of the level. Returns the other records."""
    inspector, chosen = Inspector(), dict[Object, None]()
    for record in spare:
        if not (record.obj and record.place):
            continue
        is_worked_on = record.is_edited and policy_of(record) is not Policy.DISCARD
        if is_worked_on or (not record.is_copy and _has_own_touches(record, survey, settings, inspector)):
            chosen[record.obj] = None
    if not chosen:
        return spare
    plan.set_aside = [obj for obj in chosen if chosen.keys().isdisjoint(lineage(obj.parent))]
    # What hangs from them goes along.
    for key, record in list(plan.records.items()):
        if not chosen.keys().isdisjoint(lineage(record.obj)):
            del plan.records[key]
            plan.kept.discard(key)
    return [it for it in spare if chosen.keys().isdisjoint(lineage(it.obj))]


def _has_own_touches(record: Record, survey: Survey, settings: LevelSettings, inspector: Inspector) -> bool:
    """Whether a lasting object has changes that it keeps from level to level without being asked."""
    assert record.obj
    has_own_mesh_name = record.obj.data and is_renamed(record.obj.data)
    return bool(
        record.obj in survey.claimed
        or has_own_mesh_name
        or inspector.is_customized(record)
        or overrides_of(record, settings)
    )
