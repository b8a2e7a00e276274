"""The color of each room role, key and module, shared by plans, materials and the viewport."""

import colorsys
import re
import zlib
from collections.abc import Iterable

Color = tuple[float, float, float]

CORRIDOR = "corridor"
_GOLDEN = 0.6180339887

# sRGB, from 0 to 1.
_KNOWN: dict[str, Color] = {
    "": (0.78, 0.75, 0.69),
    CORRIDOR: (0.60, 0.60, 0.62),
    "start": (0.42, 0.74, 0.47),
    "goal": (0.86, 0.38, 0.34),
    "boss": (0.76, 0.36, 0.55),
    "treasure": (0.93, 0.75, 0.30),
    "shop": (0.36, 0.74, 0.75),
    "hub": (0.45, 0.62, 0.86),
    "secret": (0.64, 0.50, 0.82),
}
_NAMED: dict[str, Color] = {
    "red": (0.85, 0.15, 0.15),
    "green": (0.15, 0.65, 0.25),
    "blue": (0.2, 0.4, 0.9),
    "yellow": (0.9, 0.8, 0.1),
    "gold": (0.85, 0.65, 0.1),
    "silver": (0.6, 0.65, 0.72),
}
KEY_COLORS = tuple(_NAMED)
ROLES = tuple(role for role in _KNOWN if role not in ("", CORRIDOR))


def role_color(role: str) -> Color:
    """The sRGB color of a role. A role of the artist's own always gets the same hue from its name."""
    role = role.casefold()
    return _KNOWN.get(role) or colorsys.hsv_to_rgb(zlib.crc32(role.encode()) % 360 / 360, 0.45, 0.82)


def key_color(name: str) -> Color:
    """The sRGB color of a key. One that is named for a color has it, and numbered keys differ widely."""
    words = re.findall(r"[^\W_]+", name.casefold())
    if named := [_NAMED[it] for it in words if it in _NAMED]:
        return named[0]
    number = int(words[-1]) if words and words[-1].isdecimal() else zlib.crc32(name.encode())
    return colorsys.hsv_to_rgb((0.5 + number % 1000 * _GOLDEN) % 1, 0.8, 0.85)


def module_color(name: str, stated: str | None) -> Color:
    """The sRGB color of a module. Numbered ones, such as `wall_0` and `wall_1`, get shades of one hue."""
    if code := re.match("#([0-9a-f]{6})", stated or name):
        red, green, blue = (it / 255 for it in bytes.fromhex(code[1]))
        return red, green, blue
    stem = re.sub(r"(?<=\D)[ _.-]r?\d+$", "", name)
    hue, shade = (zlib.crc32(it.encode()) * _GOLDEN % 1 for it in (stem, name))
    return colorsys.hsv_to_rgb(hue, 0.42, 0.72 + 0.2 * shade)


def socket_colors(names: Iterable[str]) -> dict[str, Color]:
    """An sRGB color for each socket, with hues as far apart as their number allows."""
    return {
        name: colorsys.hsv_to_rgb((0.12 + number * _GOLDEN) % 1, (0.85, 0.5)[number % 2], 1)
        for number, name in enumerate(sorted(set(names)))
    }


def hex_code(color: Color) -> str:
    """A color in the form "#c8641e"."""
    return "#" + bytes(round(channel * 255) for channel in color).hex()


def mixed(color: Color, other: Color, share: float) -> Color:
    """Blend a color with this share of another."""
    red, green, blue = (a + (b - a) * share for a, b in zip(color, other, strict=True))
    return red, green, blue


def linear(color: Color) -> Color:
    """Convert an sRGB color to linear RGB."""
    red, green, blue = (it / 12.92 if it <= 0.04045 else ((it + 0.055) / 1.055) ** 2.4 for it in color)
    return red, green, blue
