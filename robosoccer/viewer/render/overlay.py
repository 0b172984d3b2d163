"""The clock, score, macro actions and outcome, as small pictures that videos and the window lay over the game."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robosoccer.games.game import Snapshot
from robosoccer.games.play import Episode
from robosoccer.viewer.lineup import GOALKEEPER, Stage
from robosoccer.viewer.render.camera import Camera
from robosoccer.viewer.render.meshes import Colour
from robosoccer.viewer.render.parts import Scene

OUTCOMES = {"goal": "GOAL!", "lost": "BALL LOST", "taken": "BALL TAKEN", "out": "BALL OUT", "timeout": "TIME UP"}

_DARK: Colour = (14, 19, 28)
_SLATE: Colour = (44, 54, 72)
_WHITE: Colour = (244, 246, 250)


class Caption(NamedTuple):
    """What the overlay says beyond the snapshot itself. Empty texts are left out."""

    title: str = ""
    score: str = ""
    outcome: str = ""  # an Episode's, once it is over
    footer: tuple[str, ...] = ()


class Card(NamedTuple):
    image: Image.Image
    left: int  # pixels
    top: int


def score_text(stage: Stage, finished: Sequence[Episode], snapshot: Snapshot) -> str:
    if stage.score == "goal rate":
        goals = sum(episode.outcome == "goal" for episode in finished)
        return f"goals {goals} of {len(finished)}" if finished else "goals 0"
    mean = f"   mean {np.mean([episode.duration_s for episode in finished]):.1f} s" if finished else ""
    return f"kicks {snapshot.kicks[: stage.players].sum()}{mean}"


def cards(
    scene: Scene, snapshot: Snapshot, caption: Caption, camera: Camera, spread: float, width: int, height: int
) -> list[Card]:
    """The overlay for a picture of this size; later cards go over earlier ones."""
    unit = (min(height, width * 9 / 16) / 720) ** 0.7  # small pictures need relatively larger type
    margin = round(16 * unit)
    laid: list[Card] = []
    spots = camera.project(scene.label_spots(snapshot, camera.tilt, camera.axes()[1]), spread, width, height)
    for role, activity, (x, y, depth) in zip(scene.stage.roles(), snapshot.activities, spots, strict=True):
        if depth > 0.05 and 0 <= x / depth <= width and 0 <= y / depth <= height:
            label = _strip(((role.badge, role.colour), (activity, _DARK)), round(15 * unit))
            left, top = round(x / depth - label.width / 2), round(y / depth - label.height)
            laid.append(_clear_of(laid, Card(label, left, top)))
    minutes, tenths = divmod(int(snapshot.time * 10 + 1e-6), 600)
    board = _strip(((f"{minutes}:{tenths / 10:04.1f}", _WHITE), (caption.score, _DARK)), round(22 * unit))
    laid.append(Card(board, margin, margin))
    if caption.title:
        title = _strip(((caption.title, _DARK),), round(15 * unit))
        beside = title.width + board.width + 3 * margin < width
        left, top = (width - margin - title.width, margin) if beside else (margin, margin + board.height)
        laid.append(Card(title, left, top))
    if caption.outcome:
        colour = GOALKEEPER if caption.outcome == "goal" else _DARK
        banner = _strip(((OUTCOMES[caption.outcome], colour),), round(42 * unit))
        laid.append(Card(banner, (width - banner.width) // 2, round(0.9 * height) - banner.height))
    left = margin
    for index, text in enumerate(caption.footer):
        note = _strip(((text, _DARK if index else _SLATE),), round(14 * unit))
        laid.append(Card(note, left, height - margin - note.height))
        left += note.width
    return laid


def _clear_of(laid: Sequence[Card], wanted: Card) -> Card:
    """`wanted`, moved as little as it takes, sideways or up, to hide no other card."""

    def hides(left: int, top: int, other: Card) -> bool:
        return -width < left - other.left < other.image.width and -height < top - other.top < other.image.height

    (width, height), places = wanted.image.size, [(wanted.left, wanted.top)]
    for other in laid:
        beside = [(left, wanted.top) for left in (other.left - width, other.left + other.image.width)]
        places += [*beside, (wanted.left, other.top - height)]
    free = (place for place in places if not any(hides(*place, other) for other in laid))
    return Card(wanted.image, *min(free, key=lambda place: math.dist(place, places[0])))


@lru_cache(maxsize=256)
def _strip(cells: tuple[tuple[str, Colour], ...], size: int) -> Image.Image:
    """Texts side by side, each on its own colour."""
    font, pad = _font(max(size, 6)), round(0.45 * size)
    widths = [round(font.getlength(text)) + 2 * pad if text else 0 for text, _ in cells]
    image = Image.new("RGB", (sum(widths), round(1.55 * font.size)))
    pen, left = ImageDraw.Draw(image), 0
    for (text, colour), width in zip(cells, widths, strict=True):
        pen.rectangle((left, 0, left + width, image.height), colour)
        ink = _DARK if colour[1] > 160 else _WHITE
        pen.text((left + pad, round(1.14 * font.size)), " ".join(text.splitlines()), ink, font, anchor="ls")
        left += width
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's copy of DejaVu, which has many alphabets and digits of equal width. Importing it would be slow."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return ImageFont.truetype(Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf", size)
