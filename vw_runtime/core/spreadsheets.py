"""CSV as spreadsheets really save it: any usual encoding, separator and spelling of a heading."""

import codecs
import csv
import io
import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import IO

from vw_runtime.core.errors import InputError

_CHUNK_BYTES = 1 << 20
_SEPARATORS = ",;\t|"
_OPEN_QUOTE = "this is not CSV; is a quote left open?"


def encoding_of(file: IO[bytes]) -> str:
    """What is not UTF-8 is taken for UTF-16, or else for Western European. Reads the file."""
    chunk, decoder = file.read(_CHUNK_BYTES), codecs.getincrementaldecoder("utf-8")()
    if chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in chunk[:2]:
        return "utf-16-le" if chunk[0] else "utf-16-be"
    try:
        while chunk:
            decoder.decode(chunk)
            chunk = file.read(_CHUNK_BYTES)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


class Sheet:
    """While a row is in hand, `error` places a problem on its line."""

    def __init__(self, name: str, file: IO[bytes], encoding: str) -> None:
        self._name = name
        self._text = io.TextIOWrapper(file, encoding, "replace", newline="")
        self._line = 1

    def error(self, problem: str) -> InputError:
        return InputError(f"{self._name}, line {self._line}: {problem}")

    def rows(self, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[list[str]]:
        """The cells of those columns, trimmed. An optional column that is absent is blank."""
        rows = self._filled_rows()
        header = [name.strip('\ufeff" \t\xa0').lower().replace(" ", "_") for name in next(rows, [])]
        if not header:
            return
        for name in required:
            if name not in header:
                raise self.error(f"there is no column {name}; name it in the first row")
        width = len(header)
        columns = [header.index(n) if n in header else -1 for n in (*required, *optional)]
        for row in rows:
            if len(row) > width and any(map(str.strip, row[width:])):
                raise self.error("this row has too many cells; put quotes round any comma")
            row += [""] * (max(width - len(row), 0) + 1)
            yield [row[column].strip() for column in columns]

    def _filled_rows(self) -> Iterator[list[str]]:
        opening = list(itertools.islice(self._text, 20))
        opening = ["\n" if line.startswith("sep=") else line for line in opening]  # Excel's hint.
        first = next((line for line in opening if line.strip()), "")
        separator = max(_SEPARATORS, key=first.count)
        ending = iter([""])  # Only a row with an open quote takes this in.
        lines = itertools.chain(opening, self._text, ending)
        reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
        try:
            for row in reader:
                self._line, line = line, reader.line_num + 1
                if row and not operator.length_hint(ending):
                    raise self.error(_OPEN_QUOTE)
                if "".join(row).strip(" \t\xa0\x1a"):
                    yield row
        except csv.Error:
            self._line = line
            raise self.error(_OPEN_QUOTE) from None
