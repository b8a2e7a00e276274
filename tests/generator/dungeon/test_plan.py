from xml.etree import ElementTree

from support.specs import CRYPT, dungeon
from undercroft.generator import generate, load, parse
from undercroft.generator.dungeon.plan import dungeon_svg


def drawn(level, title="plan"):
    return ElementTree.fromstring(dungeon_svg(level, title, 2))


def labels(svg):
    return [" ".join(line.text for line in label) for label in svg.findall(".//*[@class='name']")]


def test_the_plan_shows_every_room_name_and_door():
    spec = load(CRYPT)
    svg = drawn(level := generate(spec))
    assert labels(svg) == list(spec.rooms)
    assert len(svg.findall(".//*[@class='door']")) == len(level.doors)


def test_north_is_up():
    rooms = {
        name: {"pin": {"template": "square", "offset": [0, y]}} for name, y in (("south", 0), ("north", 5))
    }
    svg = drawn(generate(parse(dungeon("south-north", None, rooms))))
    south, north = (float(it.get("transform").split()[1][:-1]) for it in svg.findall(".//*[@class='name']"))
    assert north < south


def test_names_stay_text():
    names = ["<script>alert(1)</script>", "\"'&]]>"]
    level = generate(parse(dungeon([names], None, {names[0]: {"role": "<b>"}})))
    svg = drawn(level, "</title>\x01<script>")
    assert labels(svg) == names
    assert not [it for it in svg.iter() if it.tag.endswith(("script", "}b"))]
