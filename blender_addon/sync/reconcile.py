"""The reconciler: brings a level's objects in line with the wanted ones, and touches only what differs."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from bpy.types import ID, Collection, Object
from mathutils import Euler, Matrix

from ...generator.common.steps import Steps
from ...generator.scene.mesh import Mesh
from ...generator.scene.nodes import ROOM_KINDS, Joined
from ..common.hierarchy import (
    children_by_parent,
    collections_by_object,
    differ,
    home_of,
    lineage,
    place_in,
    rehang,
)
from ..common.names import given_name, is_renamed
from ..levels.properties import LevelSettings
from .art.library import Library
from .art.materials import Materials
from .art.meshes import MeshMaker, refill_mesh
from .ceilings import are_ceilings_moved_out, ready_ceilings_home
from .clearing import remove_objects, remove_unused
from .doubts import settle_doubts
from .edits.pivots import landmarks_of, take_out_pivot
from .edits.slots import apply_overrides, overrides_of
from .edits.survey import Inspector, Survey
from .matching import Policy, plan_changes
from .objects import hang, move, new_object, update_extras
from .records import Record, RecordKey, store_records
from .wanted import Wanted


class Outcome(NamedTuple):
    """The level's new records, and the objects with the artist's work that it has no place for."""

    records: dict[RecordKey, Record]
    set_aside: list[Object]


class Reconciler:
    """Makes the objects under a root the wanted ones, and stores their records. It uses up the survey.

    `prepare` only adds data-blocks that are in no scene, so that the work can still be dropped after it.
    """

    def __init__(
        self,
        settings: LevelSettings,
        wanted: Sequence[Wanted],
        library: Library,
        survey: Survey,
        policy_of: Callable[[Record], Policy],
    ) -> None:
        doubtful = [it for it in survey.records.values() if it.is_doubtful and policy_of(it) is Policy.KEEP]
        settle_doubts(wanted, library, doubtful)
        self._settings, self._wanted, self._survey = settings, wanted, survey
        self._plan = plan = plan_changes(wanted, survey, settings, policy_of)
        self._materials, self._inspector = Materials(settings), Inspector()
        old = [it for it in survey.records.values() if it.obj and it.obj.data and not it.shared_data]
        self._spare_data: list[Any] = [it.obj.data for it in old if it.obj]
        # The copies' meshes that are as they were made, each with its checksum, by content.
        self._meshes: dict[str, tuple[Any, int]] = {
            it.content: (it.obj.data, it.mesh)
            for it in old
            if it.obj and it.is_copy and it.place and not it.is_reshaped
        }
        lacking = (it for it in wanted if it.content not in self._meshes and it.key not in plan.kept)
        self._maker = MeshMaker(lacking, library, self._materials)
        self._settings_by_recipe: dict[tuple[str, ...], int] = {}
        # For each key, what its children hang from, and the matrix from its node's frame to that one's.
        self._holders: dict[RecordKey | None, tuple[Object, Matrix | None]] = {}
        self._named: list[ID] = []
        self._artists_names: dict[ID, str] = {}
        self._kept_rooms: list[tuple[Object, Matrix]] = []
        # The copies that are new, or stand for something else than before.
        self._to_show: set[Object] = set()
        self._places_in_rooms: dict[RecordKey, Matrix] = {}
        self._new_records: dict[RecordKey, Record] = {}
        self._new_data: dict[RecordKey, Any] = {}
        # Changes to make in one step, since after any of them Blender goes through all its objects.
        self._put_off: list[Callable[[], object]] = []
        self._root: Object
        self._home: Collection
        self._ceilings_home: Collection | None = None
        self._had_no_ceilings_home = not settings.ceilings_home

    def prepare(self) -> Steps[None]:
        """Makes the new objects, and the new meshes of copies."""
        lacking = []
        for want in self._wanted:
            record = self._plan.records.get(want.key)
            if not record or not (record.obj or record.is_deleted):
                lacking.append(want)
            elif want.recipe and want.content != record.content and want.key not in self._plan.kept:
                yield from self._prepare_mesh(want)
                self._new_data[want.key] = self._data_for(want)
                yield
        # Blender keeps objects sorted by name, and looks for a new one's place from the end.
        for want in sorted(lacking, key=lambda it: given_name(it.extras).lower()):
            yield from self._prepare_mesh(want)
            self._new_records[want.key] = self._new_record(want)
            yield

    def apply(self, root: Object) -> Steps[Outcome]:
        """Changes the scene."""
        self._root, self._holders[None] = root, (root, None)
        plan, are_moved_out = (
            self._plan,
            are_ceilings_moved_out(self._settings, self._survey.records.values()),
        )
        self._take_out_pivots()
        self._places_in_rooms = {key: self._place_in_room(plan.records[key].obj) for key in plan.kept}
        for obj in plan.set_aside:
            rehang(obj, None)
        deleted = [
            it for key in plan.kept if (it := plan.records[key]).is_deleted and key.kind not in ROOM_KINDS
        ]
        doomed = [it.obj for it in (*plan.removed, *deleted) if it.obj]
        for record in deleted:
            record.obj = None
        self._home = self._ready_home()
        if are_moved_out:
            self._ceilings_home = self._home
        records = {}
        for want in self._wanted:
            records[want.key] = self._bring_in_line(want)
            yield
        homeless = remove_objects(doomed, self._root)
        for change in self._put_off:
            change()
        # Last, since the artist may have hung such a room from one that has moved.
        for obj, place in sorted(self._kept_rooms, key=lambda it: len(list(lineage(it[0])))):
            if differ(place_in(obj, self._root, self._root), place):
                move(obj, self._root, place)
        spare = set(self._spare_data)
        self._named = [it for it in self._named if it.users or it not in spare]
        remove_unused([*self._spare_data, *self._maker.made()])
        # At once: Blender evaluates nothing that is neither linked nor in a record.
        for want in self._wanted:
            if (new := self._new_records.get(want.key)) and new.obj:
                self._home_of(want).objects.link(new.obj)
        self._show_copies()
        store_records(self._settings, records.values(), self._survey.positions)
        yield from self._give_names()
        generated = {it.obj for it in records.values()}
        return Outcome(records, [*plan.set_aside, *(it for it in homeless if it not in generated)])

    def _give_names(self) -> Steps[None]:
        """A name may have been taken until now, by an object or a mesh that has since lost it."""
        for block in self._named:
            if block.name != (name := given_name(block)) and not is_renamed(block):
                block.name = name
                yield
        for block, name in self._artists_names.items():
            block.name = name

    def _prepare_mesh(self, want: Wanted) -> Steps[None]:
        if want.content not in self._meshes:
            yield from self._maker.prepare(want)

    def _take_out_pivots(self) -> None:
        """Gives the root its frame back, and each object whose edited mesh is not kept."""
        self._survey.take_out_root_pivot(self._root)
        turned = {key: it for key, it in self._plan.records.items() if it.pivot}
        children = children_by_parent() if turned else {}
        for key, record in turned.items():
            obj, pivot = record.obj, record.pivot
            if obj and pivot and not (key in self._plan.kept and record.is_reshaped):
                take_out_pivot(obj, pivot, self._survey.records.values(), children.get(obj, ()))
                record.placed, record.pivot = record.placed @ pivot, None
                record.place = record.place and record.place @ pivot

    def _place_in_room(self, obj: Object | None) -> Matrix:
        """An object's place relative to the room, door or chunk that it hangs from."""
        top = next((it for it in lineage(obj) if it.parent == self._root), None)
        return place_in(obj, top, self._root) if obj and top else Matrix()

    def _ready_home(self) -> Collection:
        """The collection for new objects: the one that the others were linked to, while any is left in it."""
        home, generated = self._settings.home, {it.obj for it in self._plan.records.values()}
        is_whole = self._survey.positions is None
        if not home or ((is_whole or generated) and generated.isdisjoint(home.objects)):
            collections = collections_by_object()
            home = home_of([it for it in generated if it in collections] or [self._root], collections)
            # A scene's own collection cannot be pointed to.
            self._settings.home = None if home.is_embedded_data else home
        return home

    def _home_of(self, want: Wanted) -> Collection:
        if not want.is_room_ceiling:
            return self._home
        self._ceilings_home = self._ceilings_home or ready_ceilings_home(
            self._settings, self._home, self._root.name
        )
        return self._ceilings_home

    def _bring_in_line(self, want: Wanted) -> Record:
        record = self._new_records.get(want.key) or self._plan.records[want.key]
        holder, pivot = self._holders[want.parent]
        place = pivot @ want.matrix if pivot else want.matrix
        if want.key in self._new_records:
            self._put_off.append(partial(self._put, record, holder, place))
        elif want.key in self._plan.kept:
            self._put_off.append(partial(self._keep, want, record, holder, place))
        else:
            self._update(want, record, holder, place)
        record.key = want.key
        self._holders[want.key] = (record.obj, record.pivot) if record.obj else (holder, place)
        return record

    def _new_record(self, want: Wanted) -> Record:
        obj = new_object(want, self._data_for(want))
        record = Record(want.key, obj, None, Matrix(), want.extras, recipe=want.recipe)
        alike = (want.recipe or want.key.kind, *want.extras)
        if alike not in self._settings_by_recipe:
            self._settings_by_recipe[alike] = self._inspector.settings_of(obj, want.extras)
        record.settings = self._settings_by_recipe[alike]
        self._note_data(want, record)
        self._named.append(obj)
        if want.source:
            self._to_show.add(obj)
        return record

    def _update(self, want: Wanted, record: Record, holder: Object, place: Matrix) -> None:
        obj = record.obj
        assert obj
        if record.key != want.key:
            self._to_show.add(obj)
        self._update_extras(want, record)
        is_astray = not record.place or obj.parent != holder
        is_astray |= self._had_no_ceilings_home and want.is_room_ceiling
        # A room goes to its place with its new mesh. Copies are too many for the window to follow.
        if record.is_copy or record.is_edited or is_astray:
            self._put_off.append(partial(self._put_back, want, record, holder, place))
        elif differ(record.asked or record.placed, place):
            self._put(record, holder, place)
        if not self._refill(want, record):
            self._put_off.append(partial(self._swap_data, want, record))

    def _put_back(self, want: Wanted, record: Record, holder: Object, place: Matrix) -> None:
        """Hangs an object from its holder, in its collection and with nothing else to move it."""
        obj = record.obj
        assert obj
        if not record.place and obj.name not in (home := self._home_of(want)).objects:
            home.objects.link(obj)
        elif self._had_no_ceilings_home and want.is_room_ceiling and obj.name in self._home.objects:
            # Version 1 kept ceilings among the rest.
            self._home_of(want).objects.link(obj)
            self._home.objects.unlink(obj)
        if record.is_altered:
            obj.animation_data_clear()
        if record.is_reparented:
            obj.parent_type = "OBJECT"
        if record.is_edited or obj.parent != holder or differ(record.asked or record.placed, place):
            self._put(record, holder, place)

    def _keep(self, want: Wanted, record: Record, holder: Object, place: Matrix) -> None:
        """Leaves an object's hand edits alone, and brings only the rest of it up to date."""
        obj = record.obj
        if not obj:
            record.holder = holder
            return
        assert record.place
        if not record.is_copy:
            self._update_extras(want, record)
            if not record.is_reshaped:
                if not self._refill(want, record):
                    self._swap_data(want, record)
            elif want.key.kind in ROOM_KINDS:
                record.landmarks = landmarks_of(obj.data)
        if obj.parent != holder and not (record.is_reparented and self._root in lineage(obj)):
            # Its holder was replaced, or its source hangs from another object now.
            now = record.place
            if holder != self._root:
                now = self._place_in_room(holder).inverted_safe() @ self._places_in_rooms[want.key]
            hang(obj, holder, now)
            record.placed = place if record.is_moved else now
        record.holder = holder
        if want.key.kind in ROOM_KINDS:
            self._snap(record, place)

    def _snap(self, record: Record, place: Matrix) -> None:
        """Puts a kept room on the grid.

        Its tilt, its scale and its height within a floor are the artist's.
        """
        assert record.obj and record.place
        pivot = record.pivot or Matrix()
        now, before, snapped = record.place @ pivot, record.placed @ pivot, place
        if record.is_moved:
            position, tilt = place.to_translation(), now.to_euler()
            if math.isclose(before.translation.z, position.z, abs_tol=1e-3):
                position.z = now.translation.z
            snapped = Matrix.LocRotScale(
                position, Euler((tilt.x, tilt.y, place.to_euler().z)), now.to_scale()
            )
        self._kept_rooms.append((record.obj, snapped @ pivot.inverted_safe()))
        if differ(before, place):
            record.placed = place @ pivot.inverted_safe()

    def _put(self, record: Record, holder: Object, place: Matrix) -> None:
        assert record.obj
        hang(record.obj, holder, place)
        record.holder, record.placed = holder, record.obj.matrix_basis.copy()
        record.asked = place if differ(record.placed, place) else None

    def _update_extras(self, want: Wanted, record: Record) -> None:
        assert record.obj
        if record.extras == want.extras:
            return
        if (name := given_name(want.extras)) != given_name(record.extras) and not is_renamed(record.obj):
            self._put_off.append(partial(setattr, record.obj, "name", name))
            self._named.append(record.obj)
        update_extras(record.obj, record.extras, want.extras)
        record.extras = want.extras

    def _refill(self, want: Wanted, record: Record) -> bool:
        """Gives an object's own mesh the wanted faces, if it can. True if its data is now as wanted."""
        obj = record.obj
        assert obj
        if isinstance(want.mesh, Mesh):
            # One that the artist has taken out of the list of materials is made again.
            for material in want.mesh.materials:
                self._materials.get(material)
        is_as_wanted = record.content == want.content and record.shared_data == want.shared_data
        if is_as_wanted and not record.is_reshaped:
            return True
        if record.is_copy or not isinstance(want.mesh, Mesh) or not _can_refill(record, want.mesh):
            return False
        refill_mesh(obj.data, want.mesh)
        self._note_data(want, record)
        return True

    def _swap_data(self, want: Wanted, record: Record) -> None:
        obj = record.obj
        assert obj
        if record.is_copy:
            obj.data = self._new_data.pop(want.key, None) or self._data_for(want)
            self._note_data(want, record)
        elif old := obj.data:
            overrides = overrides_of(record, self._settings)
            obj.data = mesh = self._data_for(want)
            if is_renamed(old) and not record.is_reshaped:
                mesh.name = self._artists_names[mesh] = old.name
            self._note_data(want, record)
            record.slots = apply_overrides(obj, record.slots, overrides)

    def _data_for(self, want: Wanted) -> Any:
        if not want.mesh:
            return want.shared_data
        if want.recipe and want.content in self._meshes:
            return self._meshes[want.content][0]
        self._named.append(mesh := self._maker.make(want))
        return mesh

    def _note_data(self, want: Wanted, record: Record) -> None:
        obj = record.obj
        assert obj
        record.content, record.shared_data, record.mesh = want.content, want.shared_data, 0
        record.surroundings, record.landmarks = None, []
        if isinstance(want.mesh, Mesh):
            record.mesh, record.slots = self._inspector.mesh_of(obj), [it.name for it in want.mesh.materials]
            record.landmarks = landmarks_of(obj.data) if want.key.kind in ROOM_KINDS else []
        elif want.mesh:
            if want.content not in self._meshes:
                self._meshes[want.content] = obj.data, self._inspector.mesh_of(obj)
            record.mesh = self._meshes[want.content][1]
        if isinstance(want.mesh, Joined):
            self._maker.joiner.note_members(obj, want.mesh)

    def _show_copies(self) -> None:
        """A copy must not be selected or hidden because its source is, or what it stood for before."""
        for obj in self._to_show:
            if obj.select_get():
                obj.select_set(False)
            if obj.hide_get():
                obj.hide_set(False)


def _can_refill(record: Record, mesh: Mesh) -> bool:
    """Whether an object's own mesh can take other faces, which it can if they have the same materials."""
    assert record.obj
    is_own = record.obj.data and record.obj.data.users == 1 and not record.is_reshaped
    return bool(is_own) and record.slots == [it.name for it in mesh.materials]
