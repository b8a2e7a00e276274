"""Finds the diagnostic codes that source files can report, from their syntax trees.

A code is what a call passes for a parameter named `code`, be it to `Diagnostic`, `refusal`, `Rejected` or
a function that wraps one of them. A code that cannot be read off the source is an error, so none is missed.
"""

import ast

from support.specs import ROOT


def product_codes():
    files = (file for package in ("generator", "blender_addon") for file in (ROOT / package).rglob("*.py"))
    return codes_in({str(file.relative_to(ROOT)): file.read_text("utf-8") for file in files})


def codes_in(sources):
    """The codes in these texts, which are given by file name, as lines of the list of public names."""
    trees = {file: ast.parse(text) for file, text in sources.items()}
    takers = {file: dict(_code_takers(tree)) for file, tree in trees.items()}
    shared = {name: it for own in takers.values() for name, it in own.items() if not name.startswith("_")}
    codes = set()
    for file, tree in trees.items():
        known = shared | takers[file]
        for call, scopes in _calls(tree, [tree]):
            if taker := known.get(getattr(call.func, "id", None) or getattr(call.func, "attr", None)):
                codes.update(_values(_code_argument(call, *taker), scopes, f"{file}:{call.lineno}"))
    return {f"code {code}" for code in codes}


def _code_takers(tree):
    """Each function or class that takes a `code`, with the place and the default of that parameter."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name != "__init__":
            parameters = _parameters(node)
        elif isinstance(node, ast.ClassDef):
            parameters = {it.target.id: it.value for it in node.body if isinstance(it, ast.AnnAssign)}
            for method in node.body:
                if getattr(method, "name", "") == "__init__":
                    parameters = _parameters(method)
        else:
            continue
        if "code" in parameters:
            yield node.name, (list(parameters).index("code"), parameters["code"])


def _parameters(function):
    """The default of each parameter, or None."""
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    pairs = zip((*positional, *arguments.kwonlyargs), (*defaults, *arguments.kw_defaults), strict=True)
    return {parameter.arg: default for parameter, default in pairs if parameter.arg not in ("self", "cls")}


def _calls(node, scopes):
    """Each call, with the functions and the module around it, innermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call):
            yield child, scopes
        yield from _calls(child, [child, *scopes] if isinstance(child, ast.FunctionDef) else scopes)


def _code_argument(call, place, default):
    for keyword in call.keywords:
        if keyword.arg in ("code", None):
            return keyword.value if keyword.arg else None
    if any(isinstance(argument, ast.Starred) for argument in call.args[: place + 1]):
        return None
    return call.args[place] if place < len(call.args) else default


def _values(node, scopes, where):
    """The texts that an expression can stand for. A code that is only handed on was found where it began."""
    match node:
        case ast.Constant(value=str(code)):
            return {code}
        case ast.IfExp():
            return _values(node.body, scopes, where) | _values(node.orelse, scopes, where)
        case ast.Attribute(attr="code"):
            return set()
        case ast.Name(id=name):
            for scope in scopes:
                if name == "code" and isinstance(scope, ast.FunctionDef) and name in _parameters(scope):
                    return set()
                if assigned := list(_assigned(name, scope)):
                    return set().union(*(_values(value, scopes, where) for value in assigned))
    raise AssertionError(f"{where}: the code cannot be read off the source. Write it out as a string.")


def _assigned(name, scope):
    for node in scope.body if isinstance(scope, ast.Module) else ast.walk(scope):
        if isinstance(node, ast.Assign):
            pairs = [(node.targets[0], node.value)]
            if isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs = zip(node.targets[0].elts, node.value.elts, strict=False)
            yield from (value for target, value in pairs if getattr(target, "id", None) == name)
