"""The version of the format in which levels are stored."""

from collections.abc import Mapping
from typing import Any

from .diagnostics import refusal

FORMAT = 1


def refuse_newer(data: Mapping[str, Any]) -> None:
    """Raise `GenerationError` if a later release wrote this level data."""
    if data["format"] > FORMAT:
        message = f"The level has format {data['format']}, and this release reads up to format {FORMAT}."
        raise refusal(message, "Update Undercroft.", "newer-format", ("format",))
