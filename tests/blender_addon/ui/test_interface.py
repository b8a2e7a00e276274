import bpy
import pytest

from support.scenes import add, ops
from undercroft import blender_addon
from undercroft.blender_addon.levels.source import title_of
from undercroft.blender_addon.ui.wording import for_artists
from undercroft.generator.common.messages import ConstraintName, KeyName, Message

NEVER_SHOWN = {
    "rna_type",
    "name",
    "attribute",
    "number",
    "version",
    "doors",
    "templates",
    "shelf",
    "materials",
    "themes",
    "pieces",
    "constraints",
    "picked",
    "extra",
}
NEVER_SHOWN |= {
    "scatter",
    "fields",
    "painted",
    "spawns",
    "rooms",
    "variants",
    "root",
    "collection",
    "parts",
    "home",
    "built",
    "built_by",
    "ceilings_home",
    "recipe",
    "recipe_graph",
    "export",
    "player",
    "unit",
    "export_path",
    "last_room_number",
    "last_theme_number",
    "last_template_number",
}


def test_every_operator_and_setting_has_a_tooltip():
    graph = add()
    dungeon = graph.undercroft
    groups = [dungeon, dungeon.templates[0], dungeon.templates[0].doors[0], graph.data.undercroft]
    groups += [dungeon.recipe, dungeon.export]
    ops.add_starter_kit()
    groups += [dungeon.spawns.add(), dungeon.spawns[0].variants.add(), dungeon.recipe.rooms.add()]
    ops.add_fill(preset="MEADOW")
    fill = bpy.context.active_object
    groups += [dungeon.themes[0], dungeon.themes[0].pieces[0], fill.undercroft_shown]
    groups += [fill.undercroft_fill, fill.undercroft_fill.constraints[0]]
    operators = [getattr(ops, name).get_rna_type() for name in dir(ops)]
    assert len(operators) > 15
    assert all(len(operator.description) > 15 for operator in operators)
    for owner in [*operators, *(group.bl_rna for group in groups)]:
        for setting in (it for it in owner.properties if it.identifier not in NEVER_SHOWN):
            assert setting.description, setting.identifier
            assert all(item.description for item in getattr(setting, "enum_items", ())), setting.identifier


def test_without_a_dungeon_each_operator_says_so():
    for name in set(dir(ops)) - {"add_dungeon", "add_fill", "import_spec", "import_edgar", "level_from_kit"}:
        with pytest.raises(RuntimeError, match=r"Add > (Dungeon|Fill)"):
            getattr(ops, name)()


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("lock_rooms", "Select rooms"),
        ("unlock_rooms", "Select a locked room"),
        ("mark_doors", "Click Edit Floor"),
        ("template_from_selected", "Select a floor mesh"),
    ],
)
def test_a_disabled_button_says_why(name, reason):
    add()
    with pytest.raises(RuntimeError, match=reason):
        getattr(ops, name)()


def test_disabling_removes_everything():
    handlers = len(bpy.app.handlers.depsgraph_update_post)
    blender_addon.unregister()
    try:
        assert not [name for name in dir(bpy.types) if name.startswith("UNDERCROFT")]
        assert not hasattr(bpy.types.Object, "undercroft")
        assert len(bpy.app.handlers.depsgraph_update_post) == handlers - 1
    finally:
        blender_addon.register()


def test_messages_use_the_panels_words_and_leave_names_alone():
    assert (
        for_artists(Message("Raise ", KeyName("max_count"), ' of "pinned max_count".'))
        == 'Raise Max Count of "pinned max_count".'
    )
    assert for_artists(
        Message(ConstraintName(2, "pin", True), " clashes with ", ConstraintName(0, "all_different"), ".")
    ) == ("A pin clashes with the All Different constraint.")


@pytest.mark.parametrize(
    ("name", "title"), [("Old Graphite Mine Graph", "Old Graphite Mine"), ("Keep Graph.001", "Keep.001")]
)
def test_a_title_is_the_graphs_name_without_that_word(name, title):
    (graph := add()).name = name
    assert title_of(graph) == title
