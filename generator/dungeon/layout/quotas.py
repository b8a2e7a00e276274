"""Picks, before the search, the rooms that give each template its `min_count`."""

from collections import Counter
from dataclasses import replace

import networkx as nx

from ...common.diagnostics import Diagnostic, bad, listed, quote
from ...common.messages import KeyName, Message
from ...common.seeds import Stream
from ..door_rules import door_capacity, stretches_of
from ..level import Level
from ..spec import Spec


def with_quotas(spec: Spec, seed: int, keep: Level | None = None) -> tuple[Spec, list[Diagnostic]]:
    """The spec in which enough rooms have no choice but those templates, and what is wrong if none is."""
    quotas = {name: it.min_count for name, it in spec.templates.items() if it.min_count}
    for name in (it for it in quotas if quotas[it] > (spec.templates[it].max_count or quotas[it])):
        message = (
            f"{quote(name)} must be used {quotas[name]} times, and may be {spec.templates[name].max_count}."
        )
        fix = Message("Lower ", KeyName("min_count"), " or raise ", KeyName("max_count"), ".")
        return spec, [bad(("templates", name, "min_count"), message, fix)]
    if not quotas:
        return spec, []
    flows, rooms = (
        nx.max_flow_min_cost(_network(spec, quotas, seed, keep), "source", "sink"),
        dict(spec.rooms),
    )
    if short := tuple(it for it in quotas if flows["source"]["template", it] < quotas[it]):
        lacking = sum(quotas[it] - flows["source"]["template", it] for it in short)
        message = f"Too few rooms can take {listed(short)}: it would need {lacking} more."
        fix = Message("Lower ", KeyName("min_count"), ", or let more rooms use it and give it more doors.")
        return spec, [
            Diagnostic("too-few-uses", ("templates", short[0], "min_count"), message, fix, (), short)
        ]
    for name in quotas:
        for (_, room), is_taken in flows["template", name].items():
            rooms[room] = replace(rooms[room], templates=(name,), tags=()) if is_taken else rooms[room]
    return replace(spec, rooms=rooms), []


def _network(spec: Spec, quotas: dict[str, int], seed: int, keep: Level | None) -> "nx.DiGraph[object]":
    """Leads each template to the rooms that can take it. Those with few doors fit best, and cost less."""
    doors = Counter(end for it in spec.connections for end in it.between)
    kept = {it.id: it.template for it in keep.rooms} if keep else {}
    network: nx.DiGraph[object] = nx.DiGraph()
    network.add_node("sink")
    for name, least in quotas.items():
        network.add_edge("source", ("template", name), capacity=least)
        capacity = door_capacity(stretches_of(spec.templates[name]))
        for own, room in spec.rooms.items():
            choices = {room.pin.template} if room.pin else set(spec.templates_of(room))
            has_it = choices == {name} or kept.get(own) == name
            if name in choices and (has_it or (not room.outline and capacity * room.floors >= doors[own])):
                cost = 0 if has_it else 1 + 100 * doors[own] + Stream(seed, f"quota/{name}/{own}").below(250)
                network.add_edge(("template", name), ("room", own), capacity=1, weight=cost)
                network.add_edge(("room", own), "sink", capacity=1)
    return network
