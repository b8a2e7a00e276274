"""Images as files of their own, which many glTF files can share."""

import hashlib
import os
import re
from pathlib import Path
from urllib.parse import quote

from .tree import Entry

_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp"}
_LONGEST_STEM = 48


class ImageFolder:
    """Collects the files for a folder of images. Each is named after its content, so none is ever changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files: dict[Path, bytes] = {}

    def linked(self, image: Entry, user: Path) -> dict[str, str]:
        """The entry of an image in the glTF file `user`, which points to the image's file."""
        name, content = image.data.get("name", "image"), image.data["bufferView"]
        stem = re.sub(r"[^\w-]", "_", name)[:_LONGEST_STEM]
        file = (
            self._folder
            / f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}{_SUFFIXES[image.data['mimeType']]}"
        )
        self.files[file] = content
        return {"name": name, "uri": quote(Path(os.path.relpath(file, user.parent)).as_posix())}
