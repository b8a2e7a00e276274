"""Names and tags as artists type them."""

import csv
import io
import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import count
from typing import Any

from bpy.types import ID

from ...generator.schema.values import MAX_NAME_BYTES

# The custom property with the name that is meant, which Blender may have had to shorten or number.
NAME = "uc_name"
# If Blender is to show another name than that one, this property has it.
SHOWN_NAME = "undercroft_name"

# Blender 4 cuts a name to 63 bytes, and four more for a number.
_SHORTEST_CUT_NAME = 56


def cleaned(text: str, most_bytes: int = MAX_NAME_BYTES) -> str:
    """The text in the form in which a spec holds it."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", unicodedata.normalize("NFC", text))
    return text.encode()[:most_bytes].decode(errors="ignore")


def unused(name: str, taken: Container[str]) -> str:
    """The name, or the next one like it: "vault 2", "vault 3"."""
    if name not in taken:
        return name
    stem = cleaned(re.sub(r" \d+$", "", name), MAX_NAME_BYTES - 6)
    return next(it for number in count(2) if (it := f"{stem} {number}") not in taken)


def split_tags(text: str, may_repeat: bool = False) -> tuple[str, ...]:
    """The words between a text's commas."""
    words = next(csv.reader([cleaned(text, len(text.encode()))], skipinitialspace=True), [])
    tags = tuple(filter(None, map(str.strip, words)))
    return tags if may_repeat else tuple(dict.fromkeys(tags))


def joined_tags(tags: Iterable[str]) -> str:
    """The text that `split_tags` reads as these tags."""

    def quoted(tag: str) -> str:
        csv.writer(text := io.StringIO(), lineterminator="").writerow([tag])
        return text.getvalue()

    return ", ".join(map(quoted, tags))


def stands_for(object_name: str, wanted: str) -> bool:
    """Whether Blender made this name from the wanted one, and the artist has not renamed the object."""
    stem = without_number(object_name)
    is_cut = len(stem.encode()) >= _SHORTEST_CUT_NAME and wanted.startswith(stem)
    return is_cut or stem == re.sub(r"\.\d+$", "", wanted) or stem == wanted


def given_name(properties: Any) -> str:
    """The name that Undercroft gave to a data-block with these custom properties, if it gave one."""
    return str(properties.get(SHOWN_NAME) or properties.get(NAME, ""))


def is_renamed(block: ID) -> bool:
    """Whether the artist has changed the name that Undercroft gave to a data-block."""
    name, given = block.name, given_name(block)
    return given not in (name, "") and not stands_for(name, given)


def is_bookkeeping(key: str) -> bool:
    """Whether a custom property belongs to Undercroft or Blender, and not to the artist."""
    return key.startswith("undercroft") or key in ("cycles", "cycles_visibility", "_RNA_UI")


def without_number(name: str) -> str:
    """The name without a number such as ".001"."""
    return re.sub(r"\.\d{3,}$", "", name)


def meant_name(block: ID) -> str:
    """A data-block's name without the number that Blender added to it, unless the artist has renamed it."""
    return block.name if is_renamed(block) else str(block.get(NAME, block.name))
