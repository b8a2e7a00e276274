"""What is said of a key that is in the wrong table, and of a template that nothing can use."""

import pytest

from undercroft.generator import GenerationError, check, parse

HALL = {"size": [5, 5]}


@pytest.mark.parametrize(
    ("room", "template", "fix"),
    [
        ({}, {"wall_height": 2}, "It is a key of [build]. Move it there, or remove it."),
        ({"size": [4, 4]}, {}, "It is a key of [templates.NAME]. Move it there, or remove it."),
        ({"template": "hall"}, {}, 'Did you mean "templates"?'),
        ({}, {"wieght": 2}, 'Did you mean "weight"?'),
        ({}, {"flavor": 1}, "Remove it. The keys here are"),
    ],
)
def test_an_unknown_key_gets_the_fix_that_fits(room, template, fix):
    with pytest.raises(GenerationError) as caught:
        parse({"rooms": {"a": room}, "templates": {"hall": HALL | template}})
    assert [it.fix[: len(fix)] for it in caught.value.diagnostics] == [fix]


@pytest.mark.parametrize("graph", [{"recipe": {"main_path": 4}}, {"rooms": {"a": {"tags": "goal"}}}])
def test_a_template_whose_tags_no_room_asks_for_is_named(graph):
    tagged = {name: HALL | {"tags": name, "weight": 0} for name in ("goal", "market")}
    found = check(parse(graph | {"templates": {"hall": HALL, **tagged}}))
    assert [(it.code, it.severity, it.templates) for it in found] == [
        ("unused-template", "warning", ("market",))
    ]
