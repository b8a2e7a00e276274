"""What an artist can change on a generated object, and how to find each change again.

Nothing here uses the add-on. An edit leaves a mark made from a number, and is then looked for on every
object, so it is found whichever object has it and whatever that is called by then.
"""

from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np

from support.scenes import new_object


class Edit(NamedTuple):
    """`make(obj, number)` edits an object, and `is_on(obj, number)` tells whether an object has that edit."""

    make: Callable
    is_on: Callable
    needs_mesh: bool = False

    def holders(self, number):
        """The objects that have it, and have not been deleted."""
        objects = (it for it in bpy.data.objects if it.type == "MESH" or not self.needs_mesh)
        return [it for it in objects if self.is_on(it, number) and it.users_collection]


def word(number):
    return f"mine {number}"


def share(number):
    """A value between 0 and 1 that single precision holds exactly."""
    return (number % 1000 + 7) / 1024


def own_mesh(obj):
    """An edit to a kit's own mesh would be one to the kit, so that is made single-user first."""
    if any(it.data == obj.data and not it.get("uc_kind") for it in bpy.data.objects):
        obj.data = obj.data.copy()
    return obj.data


def setting(path, value, needs_mesh=False):
    *steps, last = path.split(".")

    def owner(obj):
        return obj.path_resolve(".".join(steps)) if steps else obj

    def is_on(obj, number):
        now = getattr(owner(obj), last)
        return (now if isinstance(now, str | int | float) else now[:]) == value(number)

    return Edit(lambda obj, number: setattr(owner(obj), last, value(number)), is_on, needs_mesh)


def switch(name, value):
    """A switch has no room for a number, so the object gets one that no generated object is asked about."""

    def make(obj, number):
        setattr(obj, name, value)
        obj["undercroft_test"] = f"{obj.get('undercroft_test', '')} {number} "

    return Edit(
        make, lambda obj, it: getattr(obj, name) == value and f" {it} " in obj.get("undercroft_test", "")
    )


def pointed_to(point, target_of):
    def make(obj, number):
        point(new_object(word(number), bpy.data.meshes.new(word(number))), obj)

    def is_on(obj, number):
        own = bpy.data.objects.get(word(number))
        return own is not None and target_of(own) == obj

    return Edit(make, is_on)


def add_driver(own, target):
    own.driver_add("location", 0).driver.variables.new().targets[0].id = target


def link(obj, number, alone=False):
    bpy.context.scene.collection.children.link(collection := bpy.data.collections.new(word(number)))
    for earlier in obj.users_collection:
        if alone and not earlier.name.startswith("mine"):
            earlier.objects.unlink(obj)
    collection.objects.link(obj)


def is_linked(obj, number):
    return word(number) in bpy.data.collections and obj.name in bpy.data.collections[word(number)].objects


def put_in_slot(obj, number, link):
    if link == "DATA":
        own_mesh(obj)
    if not obj.material_slots:
        own_mesh(obj).materials.append(None)
    obj.material_slots[0].link = link
    obj.material_slots[0].material = bpy.data.materials.new(word(number))


def has_material(obj, number):
    return word(number) in obj.material_slots


def add_keyframe(obj, number):
    obj.keyframe_insert("location", frame=1)
    obj.animation_data.action[word(number)] = 1


def has_keyframe(obj, number):
    return bool(
        obj.animation_data and obj.animation_data.action and obj.animation_data.action.get(word(number))
    )


def values_of(attribute, field, width):
    values = np.empty(len(attribute.data) * width, np.float32)
    attribute.data.foreach_get(field, values)
    return values


def attribute_edit(name, kind, domain, field, width):
    """Changes one value of an attribute, which is added unless the mesh has it."""

    def make(obj, number):
        attributes = own_mesh(obj).attributes
        attribute = attributes.get(name) or attributes.new(name, kind, domain)
        values = values_of(attribute, field, width)
        values[number % len(attribute.data) * width] = share(number)
        attribute.data.foreach_set(field, values)
        obj.data.update()

    def is_on(obj, number):
        return name in obj.data.attributes and share(number) in values_of(
            obj.data.attributes[name], field, width
        )

    return Edit(make, is_on, True)


def add_weights(obj, number):
    own_mesh(obj)
    (obj.vertex_groups.get("moss") or obj.vertex_groups.new(name="moss")).add([1], share(number), "REPLACE")


def has_weights(obj, number):
    return bool(obj.vertex_groups) and share(number) in [it.weight for it in obj.data.vertices[1].groups]


def add_shape_key(obj, number):
    own_mesh(obj)
    obj.shape_key_add(name=word(number))


def bend_normals(obj, number):
    mesh = own_mesh(obj)
    mesh.normals_split_custom_set([(0.6, 0, 0.8)] * len(mesh.loops))
    mesh[f"undercroft_test {number}"] = 1


def mark(elements, flag):
    def make(obj, number):
        element = getattr(mesh := own_mesh(obj), elements)[0]
        setattr(element, flag, True)
        mesh[f"undercroft_test {number}"] = 1

    def is_on(obj, number):
        return f"undercroft_test {number}" in obj.data and getattr(getattr(obj.data, elements)[0], flag)

    return Edit(make, is_on, True)


EDITS = {
    "name": setting("name", word),
    "color": setting("color", lambda it: (share(it), 0, 0, 1)),
    "pass index": setting("pass_index", lambda it: it % 1000 + 1),
    "shadow offset": setting(
        "shadow_terminator_shading_offset"
        if bpy.app.version >= (4, 5)
        else "cycles.shadow_terminator_offset",
        share,
    ),
    "cycles setting": setting("cycles.ao_distance", share),
    "line art": setting("lineart.crease_threshold", share),
    "casts no shadow": switch("visible_shadow", False),
    "not rendered": switch("hide_render", True),
    "drawn as bounds": switch("display_type", "BOUNDS"),
    "property": Edit(lambda obj, it: obj.__setitem__(word(it), 1), lambda obj, it: word(it) in obj),
    "collision extra": Edit(
        lambda obj, it: obj.__setitem__("uc_collision", word(it)),
        lambda obj, it: obj.get("uc_collision") == word(it),
    ),
    "modifier": Edit(
        lambda obj, it: obj.modifiers.new(word(it), "WELD"), lambda obj, it: word(it) in obj.modifiers, True
    ),
    "constraint": Edit(
        lambda obj, it: setattr(obj.constraints.new("LIMIT_SCALE"), "name", word(it)),
        lambda obj, it: word(it) in obj.constraints,
    ),
    "keyframe": Edit(add_keyframe, has_keyframe),
    "constraint target": pointed_to(
        lambda own, obj: setattr(own.constraints.new("COPY_LOCATION"), "target", obj),
        lambda own: own.constraints[0].target,
    ),
    "modifier target": pointed_to(
        lambda own, obj: setattr(own.modifiers.new("mirror", "MIRROR"), "mirror_object", obj),
        lambda own: own.modifiers[0].mirror_object,
    ),
    "driver target": pointed_to(
        add_driver, lambda own: own.animation_data.drivers[0].driver.variables[0].targets[0].id
    ),
    "second collection": Edit(link, is_linked),
    "other collection": Edit(lambda obj, it: link(obj, it, alone=True), is_linked),
    "object's material": Edit(lambda obj, it: put_in_slot(obj, it, "OBJECT"), has_material, True),
    "mesh's material": Edit(lambda obj, it: put_in_slot(obj, it, "DATA"), has_material, True),
    "new slot": Edit(
        lambda obj, it: own_mesh(obj).materials.append(bpy.data.materials.new(word(it))), has_material, True
    ),
    "mesh name": Edit(
        lambda obj, it: setattr(own_mesh(obj), "name", word(it)),
        lambda obj, it: obj.data.name == word(it),
        True,
    ),
    "mesh property": Edit(
        lambda obj, it: own_mesh(obj).__setitem__(word(it), 1), lambda obj, it: word(it) in obj.data, True
    ),
    "vertex": attribute_edit("position", "FLOAT_VECTOR", "POINT", "vector", 3),
    "uv": attribute_edit("UVMap", "FLOAT2", "CORNER", "vector", 2),
    "paint": attribute_edit("Col", "FLOAT_COLOR", "POINT", "color", 4),
    "crease": attribute_edit("crease_edge", "FLOAT", "EDGE", "value", 1),
    "weights": Edit(add_weights, has_weights, True),
    "shape key": Edit(
        add_shape_key,
        lambda obj, it: bool(obj.data.shape_keys) and word(it) in obj.data.shape_keys.key_blocks,
        True,
    ),
    "normals": Edit(
        bend_normals,
        lambda obj, it: f"undercroft_test {it}" in obj.data and obj.data.has_custom_normals,
        True,
    ),
    "seam": mark("edges", "use_seam"),
    "smooth face": mark("polygons", "use_smooth"),
}
