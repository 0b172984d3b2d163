"""The fonts of videos and plots. They come with packages, so a name looks the same on every machine."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path


def _installed(package: str, file: str) -> str:
    """Found without importing: matplotlib is slow to, and fontja would change the user's own plots."""
    spec = find_spec(package)
    assert spec and spec.origin
    return str(Path(spec.origin).parent / file)


BOLD = _installed("matplotlib", "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf")  # many alphabets, digits of equal width
JAPANESE = _installed("matplotlib_fontja", "fonts/ipaexg.ttf")


@cache
def font_families() -> list[str]:
    """For matplotlib's `font.family`, which takes each character from the first family that has it."""
    from matplotlib.font_manager import FontEntry, fontManager

    # It has one weight. Unless that also stands for bold, matplotlib prints a complaint.
    for weight in (400, 700):
        fontManager.ttflist.append(FontEntry(JAPANESE, name="IPAexGothic", weight=weight, size="scalable"))
    return ["DejaVu Sans", "IPAexGothic"]


def has(font: str, character: str) -> bool:
    if character.isascii() or character in "\N{MIDDLE DOT}\N{HORIZONTAL ELLIPSIS}":
        return character.isprintable()
    from matplotlib.font_manager import get_font

    return character.isprintable() and bool(get_font(font).get_char_index(ord(character)))


def drawable(text: str) -> str:
    """One line, in which a character that neither font has is spelled as its code instead of drawn as a box."""
    return "".join(letter if has(BOLD, letter) or has(JAPANESE, letter) else ascii(letter)[1:-1] for letter in text)
