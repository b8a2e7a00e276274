"""Artists read the panels' words where a message refers to the spec, and their own words as they are."""

import ast

import pytest

from support.grids import ROADS, grid
from support.specs import HOPELESS, ROOT, dungeon
from undercroft.blender_addon.ui.wording import _KEY_LABELS, for_artists, told
from undercroft.generator import Constraint, GenerationError, generate, parse
from undercroft.generator.common.messages import KeyName, Message, Phrase
from undercroft.generator.dungeon.layout.failure import ROUTE_FIX

SQUARE = {"size": [5, 5]}
PIN = {"pin": {"template": "square"}}


def first_error(data, **options):
    with pytest.raises(GenerationError) as caught:
        generate(parse(data), **options)
    return next(problem for problem in caught.value.diagnostics if problem.severity == "error")


def shown(problem):
    return f"{told(problem)} {for_artists(problem.fix)}"


@pytest.mark.parametrize(
    ("data", "in_a_file", "in_the_panels"),
    [
        (
            dungeon("a-b", build={"door_height": 9}),
            "Lower door_height or raise wall_height.",
            "Lower Door Height or raise Wall Height.",
        ),
        (
            dungeon("a-b", {"square": SQUARE | {"transforms": []}}),
            'Write "none" to keep the template as it is drawn.',
            "Allow at least one transform.",
        ),
        (
            dungeon("a-b", {"square": SQUARE | {"beside_itself": False}}),
            "or set beside_itself = true.",
            "or turn on Beside Itself.",
        ),
        (
            dungeon("a-b", None, {"a": PIN, "b": PIN}),
            "are pinned so that they, or their corridors or stairs, overlap. Move or unpin one of them.",
            "are locked so that they, or their corridors or stairs, overlap. Move or unlock one of them.",
        ),
        (
            HOPELESS | {"layout": {"budget": 300, "compactness": 0.5}},
            'lower layout.compactness; set corridors = "routed"; connect',
            "lower Compactness; use routed corridors; connect",
        ),
        (
            grid([3, 3], ROADS, {"kind": "border"}),
            "The border asks for nothing. Give modules or outside.",
            "Constraint 1: The border asks for nothing. Fill in Modules or Beyond.",
        ),
        (
            grid([3, 3], ROADS, {"kind": "border", "outside": "lava"}),
            'There is no module "lava".',
            'Constraint 1, Beyond: There is no module "lava".',
        ),
    ],
)
def test_a_problem_has_one_wording_for_a_file_and_one_for_the_panels(data, in_a_file, in_the_panels):
    problem = first_error(data)
    assert in_a_file in f"{problem.message} {problem.fix}"
    assert in_the_panels in shown(problem)


def test_constraints_that_a_message_names_are_not_named_again():
    rules = {"kind": "all_different", "block": [2, 1]}, {"kind": "pin", "modules": "grass"}
    problem = first_error(grid([2, 1], ROADS, *rules))
    assert problem.message.startswith("Constraints[1] (pin) clashes with constraints[0] (all_different): ")
    assert told(problem).startswith(
        "A pin clashes with the All Different constraint: at [0, 0, 0] the All Different constraint fails"
    )


def test_a_users_own_words_are_never_changed():
    reason = "the pinned cell_size of constraints[0] (pin) is wrong"

    class Never(Constraint):
        def start(self, cells):
            cells.fail(0, reason)

    assert reason in shown(first_error(grid([2, 2], ROADS), constraints=[Never()]))
    # A long name is cut off before its closing quote.
    name = "pinned max_count " * 6
    problem = first_error(dungeon("a-b", {name: SQUARE | {"max_count": 1}}))
    assert told(problem).endswith(f'"{name[:79]}..., but Max Count allows 1.')


def test_the_fix_of_routing_can_be_recognized():
    assert ROUTE_FIX in first_error(HOPELESS | {"layout": {"budget": 300}}).fix


@pytest.mark.parametrize("phrase", Phrase)
def test_every_phrase_has_other_words_in_the_panels(phrase):
    assert for_artists(Message(phrase)) != phrase.value


def test_a_key_without_a_label_keeps_its_name():
    assert for_artists(Message("Raise ", KeyName("sample.window"), ".")) == "Raise sample.window."


def test_no_message_names_a_labeled_key_as_plain_text():
    plain = []
    for file in (file for name in ("generator", "blender_addon") for file in (ROOT / name).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            is_text = (
                isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
            )
            if is_text and " " in node.value and any(key in node.value for key in _KEY_LABELS):
                plain.append(f"{file.name}: {node.value}")
    assert plain == []
