"""Tells a map's compression, encoding and format from its bytes, never from its name."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from typing import Any

from vw_runtime.city import limits
from vw_runtime.city.osm.elements import Elements
from vw_runtime.city.osm.osm_json import read_json
from vw_runtime.city.osm.osm_xml import read_xml
from vw_runtime.city.osm.pbf import read_pbf
from vw_runtime.core.errors import InputError

_CHUNK_BYTES = 1 << 20
_COMPRESSIONS: tuple[tuple[bytes, str, Callable[[io.BytesIO], Any]], ...] = (
    (b"\x1f\x8b", "gzip", gzip.open),
    (b"BZh", "bzip2", bz2.open),
    (b"\xfd7zXZ", "xz", lzma.open),
)
_ARCHIVES = (b"PK\x03\x04", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_MISTAKES = (
    (_ARCHIVES, "this is a zip archive or the like; unpack it and name the map inside"),
    (b"version https://git-lfs", "this is a Git LFS pointer, not the map; run `git lfs pull`"),
    (b"SQLite format 3", "this is a database, perhaps a recording, not a map; name an OSM file"),
)


def read_elements(content: bytes) -> Elements:
    content = _decompressed(content)
    if b"OSMHeader" in content[:32]:
        return read_pbf(content)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # As a Windows shell redirects output: the XML declaration then names the wrong encoding.
        text = content.decode("utf-16", errors="replace")
        content = (text.partition("?>")[2] if text.startswith("<?xml") else text).encode()
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    if not content:
        raise InputError("the file is empty; download it again")
    if content.startswith((b"<", b"{")):
        return _read_text(content)
    for magic, advice in _MISTAKES:
        if content.startswith(magic):
            raise InputError(advice)
    raise InputError(
        "not a map; use OpenStreetMap data (PBF, XML or Overpass JSON, plain or compressed) "
        "or a baked city"
    )


def _decompressed(content: bytes) -> bytes:
    for magic, name, opened in _COMPRESSIONS:
        if content.startswith(magic):
            plain, most = io.BytesIO(), limits.MOST_MAP_BYTES
            try:
                with opened(io.BytesIO(content)) as file:
                    while plain.tell() <= most and (chunk := file.read(_CHUNK_BYTES)):
                        plain.write(chunk)
            except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
                raise InputError(
                    f"the {name} data is damaged or cut short; download it again"
                ) from error
            if plain.tell() > most:
                raise InputError(
                    f"it unpacks to more than the {most >> 20:,} MiB that a map may take; "
                    + limits.CUT_IT_DOWN
                )
            return plain.getvalue()
    return content


def _read_text(content: bytes) -> Elements:
    """To either parser, a file that an editor has saved in a code page looks merely damaged."""
    try:
        return read_xml(content) if content.startswith(b"<") else read_json(content)
    except InputError as error:
        line = _first_line_not_utf8(content) if "damaged" in str(error) else None
        if line is None:
            raise
        raise InputError(f"line {line}: the text is not UTF-8; save the map as UTF-8") from error


def _first_line_not_utf8(content: bytes) -> int | None:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(content)  # A cut letter is no such fault.
    except UnicodeDecodeError as error:
        return content.count(b"\n", 0, error.start) + 1
    return None
