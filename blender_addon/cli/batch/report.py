"""A batch's contact sheet, and the same as data."""

import base64
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ....generator.common.atomic import replacing, write_text
from .ledger import Ledger, Record

_FORMAT = 1
# Label, and how a figure is shown.
_FIGURES = {
    "area": ("Area", "{:,.0f} m²"),
    "main_path_length": ("Main path", "{:,.0f} m"),
    "dead_ends": ("Dead ends", "{:,.0f}"),
    "seconds": ("Time", "{:.2f} s"),
}


def write_report(ledger: Ledger) -> None:
    """Write the report on every level in the folder, again if another run adds one meanwhile."""
    shown = None
    while (records := ledger.records()) != shown:
        shown = records
        with (
            replacing(ledger.folder / "report.html") as draft,
            draft.open("w", encoding="utf-8", errors="replace") as page,
        ):
            page.writelines(_page(ledger, records))
        data = {"format": _FORMAT, "levels": list(map(_data, records))}
        write_text(ledger.folder / "report.json", json.dumps(data, indent=1) + "\n")


def _data(record: Record) -> dict[str, Any]:
    outcome: dict[str, Any] = (
        {"failure": record.failure} if record.failure else {"files": list(record.files), **record.measures}
    )
    outcome |= {} if record.is_walkable is None else {"walkable": record.is_walkable}
    outcome |= {"spawners": record.spawners} if record.spawners else {}
    warnings = {"warnings": record.warnings} if record.warnings else {}
    return {"spec": record.spec, "seed": record.seed, "seconds": record.seconds, **outcome, **warnings}


def _page(ledger: Ledger, records: list[Record]) -> Iterator[str]:
    head, tail = Path(__file__).with_suffix(".html").read_text(encoding="utf-8").split("<!-- content -->\n")
    made, failed = (
        [record for record in records if bool(record.failure) == wanted] for wanted in (False, True)
    )
    yield head
    yield f"<header><h1>{escape(', '.join(dict.fromkeys(it.spec for it in records)))}</h1>"
    unwalkable = sum(it.is_walkable is False for it in made)
    yield f"<p>{len(made):,} made, {len(failed):,} failed" + f", {unwalkable:,} unwalkable" * bool(unwalkable)
    yield "</p>\n<nav>Sort by "
    for key, label in (("order", "Seed"), *((key, it[0]) for key, it in _FIGURES.items())):
        yield f'<button data-key="{key}"{" data-way=up" * (key == "order")}>{label}</button>'
    yield "</nav></header>\n"
    if failed:
        yield f"<details{' open' * (len(failed) <= 5 or not made)}><summary>Failures</summary><table>\n"
        yield from (f"<tr><th>{escape(it.name)}</th><td>{escape(it.failure)}</td></tr>\n" for it in failed)
        yield "</table></details>\n"
    yield "<main>\n"
    yield from (_card(it, order, ledger.plan(it)) for order, it in enumerate(made))
    yield f"</main>\n{tail}"


def _card(record: Record, order: int, plan: Path) -> str:
    figures = {
        key: float(it)
        for key, it in (*record.measures.items(), ("seconds", record.seconds))
        if key in _FIGURES
    }
    sorting = "".join(f' data-{key}="{it}"' for key, it in figures.items())
    rows = "".join(
        f"<dt>{_FIGURES[key][0]}</dt><dd>{_FIGURES[key][1].format(it)}</dd>" for key, it in figures.items()
    )
    rows += "".join(f"<dt>{escape(rule)}</dt><dd>{count:,}</dd>" for rule, count in record.spawners.items())
    links = " ".join(
        f'<a href="./{quote(it, errors="surrogateescape")}">{escape(Path(it).suffix[1:])}</a>'
        for it in record.files
        if "/" not in it
    )
    notes = "".join(f"<p>{escape(it)}</p>" for it in record.warnings)
    mark = ' class="unwalkable"' * (record.is_walkable is False)
    # As an image, a plan can run nothing.
    picture = base64.b64encode(plan.read_bytes() if plan.exists() else b"").decode()
    return (
        f'<article data-order="{order}"{sorting}{mark}><h2><span>{escape(record.name)}</span> {links}</h2>'
        f'<img loading="lazy" tabindex="0" alt="Plan" src="data:image/svg+xml;base64,{picture}">'
        f"<dl>{rows}</dl>{notes}</article>\n"
    )
