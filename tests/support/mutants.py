"""Seeded damage to data and to text."""

import copy
import math
import re

_ODD = [
    *(
        None,
        True,
        False,
        0,
        1,
        -1,
        2,
        3,
        7,
        64,
        0.5,
        0.01,
        0.1,
        4.0,
        -0.0,
        100,
        2**31,
        10**30,
        1e308,
        math.inf,
        math.nan,
    ),
    *(
        "",
        " ",
        "a",
        "routed",
        "all",
        "+x",
        "sides",
        "rot90",
        "mirror",
        "start",
        "goal",
        "@",
        ">",
        "é\n",
        "\ud800",
        "/",
        "x" * 300,
    ),
    *(
        [],
        {},
        [[]],
        [0, 0],
        [1, 1],
        [1, 2, 3],
        [-1, -1],
        [[0, 0], [0, 0]],
        ["a", "a"],
        [None],
        {"": {}},
        {"kind": "pin"},
    ),
]
_SCRAPS = [
    *"[]{}<>&*!:,.=\"'#-\n\t \0",
    "&a ",
    "*a ",
    "<<: ",
    "99999999999999999999",
    "1e999",
    "nan",
    "-1",
    "0",
    "\ufeff",
]


def _places(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _places(data[key])


def _described(schema, rng):
    """A value that the schema allows, which is how a mutant gets keys that its parent lacks."""
    if "anyOf" in schema:
        return _described(rng.choice(schema["anyOf"]), rng)
    if "properties" in schema:
        chosen = [it for it in schema["properties"] if it in schema["required"] or rng.random() < 0.2]
        return {it: _described(schema["properties"][it], rng) for it in chosen}
    if "minimum" in schema:
        return min(max(rng.choice([0, 1, 1, 2, 3, 5, 9, -1, 40]), schema["minimum"]), schema["maximum"])
    if schema.get("type") == "array":
        count = min(schema["minItems"] + rng.randint(0, 2), schema["maxItems"])
        return [_described(schema["items"], rng) for _ in range(count)]
    if schema.get("type") == "object":
        names = schema.get("propertyNames", {}).get("enum", "abc")
        return {rng.choice(names): _described(schema["additionalProperties"], rng)}
    plain = (
        [True, False] if schema.get("type") == "boolean" else ["a", "b", "r0", "r1", "t0", "start", "hall"]
    )
    return rng.choice(schema.get("enum") or ([schema["const"]] if "const" in schema else plain))


def _grow(data, schema, rng):
    options = [it for it in schema.get("anyOf", [schema]) for it in it.get("anyOf", [it])]
    if isinstance(data, list) and (arrays := [it for it in options if "items" in it]) and data:
        _grow(rng.choice(data), arrays[0]["items"], rng)
    tables = [it for it in options if it.get("type") == "object"]
    tables = [
        it for it in tables if isinstance(data, dict) and data.keys() <= it.get("properties", data).keys()
    ]
    for table in tables[:1]:
        keys = table.get("properties") or dict.fromkeys(data or "a", table["additionalProperties"])
        name = rng.choice(list(data if data and rng.random() < 0.6 else keys))
        if isinstance(data.get(name), dict | list) and rng.random() < 0.85:
            _grow(data[name], keys[name], rng)
        else:
            data[name] = _described(keys[name], rng)


def mutant_data(data, schema, rng):
    data = copy.deepcopy(data)
    for _ in range(rng.choice([1, 1, 2, 4])):
        if not (places := list(_places(data))):
            break
        (holder, key), (other, other_key), way = rng.choice(places), rng.choice(places), rng.random()
        if way < 0.45:
            _grow(data, schema, rng)
        elif way < 0.6:
            del holder[key]
        elif way < 0.75 and type(holder[key]) is int:
            holder[key] += rng.choice([-2, -1, 1, 2])
        else:
            holder[key] = copy.deepcopy(other[other_key] if way < 0.85 else rng.choice(_ODD))
    return data


def mutant_text(text, rng):
    words = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, start = rng.randrange(len(words)), rng.randrange(len(words))
        alike = [
            it for it in words if (it.isdigit(), it.isalpha()) == (words[at].isdigit(), words[at].isalpha())
        ]
        scraps = (
            [rng.choice(alike)],
            [rng.choice(alike)],
            [rng.choice(_SCRAPS)],
            words[start : start + 9],
            [""],
        )
        words[at : at + rng.choice([1, 1, 1, 0, 6])] = rng.choice(scraps)
    content = "".join(words).encode()
    return content[: rng.randrange(len(content) + 1)] + b"\xff" if rng.random() < 0.03 else content
