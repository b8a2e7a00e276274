"""The source says what it is, and its folders stay small enough to take in."""

import ast

import pytest

from support.specs import ROOT

FILES = sorted(it for name in ("generator", "blender_addon", "scripts") for it in (ROOT / name).rglob("*.py"))
TREES = {path: ast.parse(path.read_text("utf-8")) for path in FILES}
# Blender calls these, and its own manual says what they do.
CALLBACKS = {
    "register",
    "unregister",
    "poll",
    "draw",
    "draw_header",
    "draw_header_preset",
    "draw_item",
    "filter_items",
    "execute",
    "invoke",
    "modal",
    "cancel",
    "description",
    "setup",
    "draw_prepare",
    "draw_settings",
}
AFTERTHOUGHTS = ("Also ", "Returns ", "Raises ", "So ", "Otherwise ", "Else ", "Only ", "With ", "`")
DOCUMENTED_METHODS = {
    method.name
    for tree in TREES.values()
    for owner in ast.walk(tree)
    if isinstance(owner, ast.ClassDef)
    for method in owner.body
    if isinstance(method, ast.FunctionDef) and ast.get_docstring(method)
}


def unexplained(node, may_override=False):
    """The names of the classes and public functions in a module or a class that do not say what they are."""
    for child in node.body:
        if isinstance(child, ast.ClassDef):
            # The label and the tooltip of an operator, a panel or a menu say what it is.
            if not child.name.startswith("UNDERCROFT_") and not says_what_it_is(child):
                yield child.name
            yield from unexplained(child, bool(child.bases))
        elif isinstance(child, ast.FunctionDef) and child.name[0] != "_" and child.name not in CALLBACKS:
            is_overload = "overload" in map(ast.unparse, child.decorator_list)
            is_override = may_override and child.name in DOCUMENTED_METHODS and not ast.get_docstring(child)
            if not (is_overload or is_override or says_what_it_is(child)):
                yield child.name


def says_what_it_is(node):
    text = ast.get_docstring(node)
    return bool(text) and not text.startswith(AFTERTHOUGHTS)


def test_every_module_class_and_public_function_starts_by_saying_what_it_is():
    found = [
        f"{path.relative_to(ROOT)}: {name}" for path, tree in TREES.items() for name in unexplained(tree)
    ]
    assert found + [path for path, tree in TREES.items() if not says_what_it_is(tree)] == []


@pytest.mark.parametrize("text", ["def f(): pass", 'class C:\n """Also this."""'])
def test_a_missing_docstring_and_an_afterthought_are_noticed(text):
    assert len(list(unexplained(ast.parse(text)))) == 1


def test_no_folder_is_a_heap():
    sizes = {folder: sum(it.parent == folder for it in FILES) for folder in {it.parent for it in FILES}}
    assert {folder.relative_to(ROOT).as_posix(): size for folder, size in sizes.items() if size > 16} == {}
