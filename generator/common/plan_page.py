"""What every plan has: a page with a heading, a scale bar and a legend."""

import unicodedata
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

INK, PAPER = "#26262b", "#fbfaf7"
MARGIN, HEADER = 32, 48
LEAST_WIDTH = 480
# Width of a typical letter, in font sizes.
LETTER = 0.6

_LEGEND_ROW = 22


def new_page(title: str, seed: int) -> Element:
    """Start an SVG page with its background and heading."""
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    # A file name can hold characters that XML cannot.
    printable = "".join(letter if letter.isprintable() else " " for letter in title)
    SubElement(svg, "title").text = heading = f"{printable}, seed {seed}"
    add(svg, "rect", width="100%", height="100%", fill=PAPER)
    add(svg, "text", x=MARGIN, y=MARGIN + 4, font_size=18, font_weight="bold", fill=INK).text = heading
    return svg


def add(parent: Element, tag: str, **attributes: str | float) -> Element:
    """Add an SVG element. Underscores in an attribute's name become hyphens, or are dropped at its ends."""
    written = {
        name.strip("_").replace("_", "-"): it if isinstance(it, str) else f"{it:g}"
        for name, it in attributes.items()
    }
    return SubElement(parent, tag, written)


def letters(text: str) -> int:
    """The width of a text in letters, where a wide East Asian character counts as two."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def finished(
    svg: Element, width: int, bottom: int, scale: float, cell_size: float, swatches: Mapping[str, str]
) -> str:
    """Add a scale bar and a legend below `bottom`, and return the page's text.

    `scale` is pixels per cell, and `swatches` has the color of each name in the legend.
    """
    legend, top = add(svg, "g", font_size=13, fill=INK), bottom + MARGIN
    cells = 1 if scale > 40 else 5 if scale > 16 else 10
    bar = f"M{MARGIN} {top - 4}v8m0 -4h{cells * scale:g}m0 -4v8"
    add(legend, "path", d=bar, stroke=INK, stroke_width=1.5, fill="none")
    add(legend, "text", x=MARGIN + cells * scale + 8, y=top + 4).text = f"{cells * cell_size:g} m"
    x = MARGIN + cells * scale + 80.0
    for name, fill in swatches.items():
        span = 36 + 13 * LETTER * letters(name)
        if x + span > width:
            x, top = MARGIN, top + _LEGEND_ROW
        add(legend, "rect", x=x, y=top - 7, width=14, height=14, fill=fill, stroke=INK)
        add(legend, "text", x=x + 20, y=top + 4).text = name
        x += span
    height = top + MARGIN
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"
