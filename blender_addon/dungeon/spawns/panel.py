"""The panel of a dungeon's rules for enemies and loot, and its operators."""

from typing import Any

from bpy.types import Context, Object, UIList

from ...common.fields import item_at
from ...common.names import unused
from ...ui.panel import draw_list, draw_optional, paragraph
from ..active import DungeonOperator, DungeonPanel
from ..properties import dungeon_of
from .properties import SpawnRule


def _shown_rule(graph: Object) -> SpawnRule | None:
    return item_at(dungeon_of(graph).spawns, dungeon_of(graph).active_spawn)


class UNDERCROFT_OT_add_spawn(DungeonOperator):
    bl_idname = "undercroft.add_spawn"
    bl_label = "Add Rule"
    bl_description = "Put markers for enemies or loot into the rooms"

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        name = unused("loot" if dungeon.spawns else "enemy", {it.name for it in dungeon.spawns})
        rule = dungeon.spawns.add()
        rule.name, rule.use_count, rule.count = name, True, (1, 3)
        dungeon.active_spawn = len(dungeon.spawns) - 1


class _RuleOperator(DungeonOperator):
    """An operator that acts on the rule that the panel shows."""

    @classmethod
    def why_not(cls, context: Context, graph: Object) -> str:
        return "" if _shown_rule(graph) else "The dungeon has no rule"


class UNDERCROFT_OT_remove_spawn(_RuleOperator):
    bl_idname = "undercroft.remove_spawn"
    bl_label = "Remove Rule"
    bl_description = "Remove the rule that is chosen in the list"

    def act(self, context: Context, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        dungeon.spawns.remove(dungeon.active_spawn)
        dungeon.active_spawn = max(dungeon.active_spawn - 1, 0)


class UNDERCROFT_OT_add_spawn_variant(_RuleOperator):
    bl_idname = "undercroft.add_spawn_variant"
    bl_label = "Add Variant"
    bl_description = "Add a kind of enemy or loot, with its own weight, cost and properties"

    def act(self, context: Context, graph: Object) -> None:
        if rule := _shown_rule(graph):
            name = unused("variant", {it.name for it in rule.variants})
            rule.variants.add().name = name
            rule.active_variant = len(rule.variants) - 1


class UNDERCROFT_OT_remove_spawn_variant(_RuleOperator):
    bl_idname = "undercroft.remove_spawn_variant"
    bl_label = "Remove Variant"
    bl_description = "Remove the variant that is chosen in the list"

    def act(self, context: Context, graph: Object) -> None:
        if (rule := _shown_rule(graph)) and item_at(rule.variants, rule.active_variant):
            rule.variants.remove(rule.active_variant)
            rule.active_variant = max(rule.active_variant - 1, 0)


class UNDERCROFT_UL_spawns(UIList):
    """The list of a dungeon's spawn rules, or of a rule's variants."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, key: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="GHOST_ENABLED")


class UNDERCROFT_PT_spawns(DungeonPanel):
    """The panel of a dungeon's spawn rules."""

    bl_label = "Enemies and Loot"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_for(self, layout: Any, context: Any, graph: Object) -> None:
        dungeon = dungeon_of(graph)
        draw_list(layout, "spawns", dungeon, "spawns", "active_spawn", "add_spawn", "remove_spawn", rows=2)
        if not (rule := _shown_rule(graph)):
            paragraph(layout, context, "A rule puts markers into rooms, where the player can walk.")
            return
        column = layout.column()
        draw_optional(column, rule, "use_count", "count")
        draw_optional(column, rule, "use_budget", "budget")
        if rule.use_budget:
            column.prop(rule, "curve")
        column.prop(rule, "roles", placeholder="All but the start")
        column.prop(rule, "tags", placeholder="Any")
        draw_optional(column, rule, "use_depth", "depth")
        for key in ("path", "place", "piece"):
            column.prop(rule, key)
        column.prop(rule, "properties", placeholder="hp = 10")
        if not rule.variants:
            layout.operator("undercroft.add_spawn_variant", icon="ADD")
            return
        buttons = "add_spawn_variant", "remove_spawn_variant"
        draw_list(layout, "spawns", rule, "variants", "active_variant", *buttons, rows=2)
        if variant := item_at(rule.variants, rule.active_variant):
            column = layout.column()
            for key in ("weight", "cost", "piece", "properties"):
                column.prop(variant, key)


CLASSES = (
    UNDERCROFT_OT_add_spawn,
    UNDERCROFT_OT_remove_spawn,
    UNDERCROFT_OT_add_spawn_variant,
    UNDERCROFT_OT_remove_spawn_variant,
    UNDERCROFT_UL_spawns,
    UNDERCROFT_PT_spawns,
)
