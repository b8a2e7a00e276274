import copy
import json
import pickle
from dataclasses import asdict, replace

import pytest

from undercroft.generator import Diagnostic, GenerationError
from undercroft.generator.common.messages import ConstraintName, KeyName, Message, Phrase, joined, parts_of

PARTS = (ConstraintName(2, "count"), " needs more ", KeyName("grid.budget"), ", or ", Phrase.UNPIN)
TEXT = "constraints[2] (count) needs more grid.budget, or unpin"
PROBLEM = Diagnostic("exhausted", (), Message(*PARTS), Message(*PARTS))


def test_to_a_program_a_message_is_its_text():
    assert isinstance(PROBLEM.message, str)
    assert {PROBLEM} == {Diagnostic("exhausted", (), TEXT, TEXT)}
    assert json.loads(json.dumps(asdict(PROBLEM)))["fix"] == TEXT


@pytest.mark.parametrize(
    "copied",
    [
        lambda problem: replace(problem, file="a.toml"),
        copy.deepcopy,
        lambda problem: pickle.loads(pickle.dumps(problem, 0)),
        lambda problem: pickle.loads(pickle.dumps(GenerationError([problem]))).diagnostics[0],
    ],
)
def test_a_copy_has_the_same_text_and_references(copied):
    problem = copied(PROBLEM)
    assert (problem.message, parts_of(problem.message), parts_of(problem.fix)) == (TEXT, PARTS, PARTS)


def test_a_longer_message_keeps_the_references_of_its_parts():
    assert parts_of(Message("So ", PROBLEM.fix, ".")) == ("So ", *PARTS, ".")
    assert parts_of(joined("; ", ["wait", PROBLEM.fix])) == ("wait", "; ", *PARTS)
    assert joined("; ", []) == ""
