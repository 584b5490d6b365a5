"""The best font on this machine, and text reduced to what that font can show."""

import contextlib
import functools
import unicodedata

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "NotoSans-Regular.ttf",
    "LiberationSans-Regular.ttf",
    "Arial.ttf",
    "arial.ttf",
)
_NO_SUCH_CHARACTER = "\U0010fffd"
_STAND_INS = {"ß": "ss", "ø": "o", "Ø": "O", "æ": "ae", "Æ": "AE", "ł": "l", "Ł": "L", "©": "(c)"}


@functools.lru_cache(maxsize=32)
def font_of(size_px: int) -> Font:
    for name in _SYSTEM_FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size_px)
    return ImageFont.load_default(size_px)


def legible(text: str, font: Font) -> str:
    """One line, in which a letter that the font lacks loses its accent, or becomes "?"."""
    return "".join(_shown(letter, font) for letter in " ".join(text.split()))


def _shown(letter: str, font: Font) -> str:
    if letter.isascii():
        return letter if letter.isprintable() else "?"
    with contextlib.suppress(UnicodeError):
        if bytes(font.getmask(letter)) != bytes(font.getmask(_NO_SUCH_CHARACTER)):
            return letter
    plain = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _STAND_INS.get(letter, plain or "?")
