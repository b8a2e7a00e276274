"""The GLB container: a 12-byte header, a JSON chunk and an optional binary one (glTF 2.0, section 4.4)."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

SUFFIXES = (".glb", ".gltf")
# Types of an accessor's components (section 3.6.2.2).
COMPONENTS = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}

Document = dict[str, Any]


def encoded(document: Document, binary: bytes, path: Path) -> bytes:
    """The bytes of a .glb or a .gltf file, as the path's suffix asks."""
    return (pack if path.suffix.lower() == ".glb" else as_text)(document, binary)


def read_document(path: Path) -> Document:
    """The JSON document of a .glb or a .gltf file."""
    content = path.read_bytes()
    return unpack(content)[0] if path.suffix.lower() == ".glb" else dict(json.loads(content))


def unpack(glb: bytes) -> tuple[Document, bytes]:
    """The JSON document and the binary buffer of a .glb file."""
    (text_length,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + text_length]), glb[28 + text_length :]


def pack(document: Document, binary: bytes) -> bytes:
    """The bytes of a .glb file."""
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = [struct.pack("<I4s", len(text), b"JSON"), text]
    if binary:
        chunks += struct.pack("<I4s", len(binary), b"BIN"), binary
    return b"".join((struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, chunks))), *chunks))


def as_text(document: Document, binary: bytes) -> bytes:
    """One self-contained .gltf file, which unlike a set of files can be replaced in one step."""
    if binary:
        data = base64.b64encode(binary[: document["buffers"][0]["byteLength"]]).decode()
        document["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{data}"
    return json.dumps(document, indent=1).encode()
