"""The clock, score, macro actions and banners, as small pictures that videos and the window lay over the game."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robosoccer.games.game import Snapshot
from robosoccer.viewer import fonts
from robosoccer.viewer.lineup import AWAY, GOALKEEPER, HOME
from robosoccer.viewer.render.camera import Camera
from robosoccer.viewer.render.markers import POSTURES
from robosoccer.viewer.render.meshes import Colour
from robosoccer.viewer.render.parts import Parts

OUTCOMES = {"goal": "GOAL!", "lost": "BALL LOST", "taken": "BALL TAKEN", "out": "BALL OUT", "timeout": "TIME UP"}
MOST_CAPTIONED = 5  # robots; with more, only some labels have the macro action

_Cell: TypeAlias = tuple[str, Colour]  # a text and its background
_DARK: Colour = (14, 19, 28)
_SLATE: Colour = (44, 54, 72)
_WHITE: Colour = (244, 246, 250)


class Caption(NamedTuple):
    """What the overlay says beyond the snapshot itself. Empty texts are left out."""

    title: tuple[str, ...] = ()
    score: str = ""
    teams: tuple[str, ...] = ("", "")  # of a match: home and away
    scorer: int | None = None  # the side that has just scored in a match
    outcome: str = ""  # an Episode's, once it is over
    footer: tuple[str, ...] = ()


class Card(NamedTuple):
    image: Image.Image
    left: int  # pixels
    top: int


def cards(
    parts: Parts, snapshot: Snapshot, caption: Caption, camera: Camera, spread: float, width: int, height: int
) -> list[Card]:
    """The overlay for a picture of this size; later cards go over earlier ones."""
    unit = (min(height, width * 9 / 16) / 720) ** 0.7  # small pictures need relatively larger type
    margin = round(16 * unit)
    if parts.believer is not None:
        role = parts.lineup.roles()[parts.believer]
        caption = caption._replace(title=(*caption.title, f"rings: what {role.name} {role.badge} believes"))
    board, banner = (
        _strip(cells, round(size * unit))
        for cells, size in zip(_scoreboard(parts, snapshot, caption), (22, 42), strict=True)
    )
    laid, size = [Card(board, margin, margin)], round(15 * unit)
    room = width - board.width - 3 * margin
    beside = room > width / 3
    for line, text in enumerate(caption.title):
        title = _strip(((_cut(text, (room if beside else width - 2 * margin) / (0.62 * size)), _DARK),), size)
        left, top = (width - margin - title.width, margin) if beside else (margin, margin + board.height)
        laid.append(Card(title, left, top + line * title.height))
    spots = camera.project(parts.label_spots(snapshot, camera.tilt, camera.axes()[1]), spread, width, height)
    labels: list[Card] = []
    for role, activity, (x, y, depth) in zip(parts.lineup.roles(), _activities(parts, snapshot), spots, strict=True):
        if depth > 0.05 and 0 <= x / depth <= width and 0 <= y / depth <= height:
            label = _strip(((role.badge, role.colour), (_cut(activity, 24), _DARK)), size)
            left, top = round(x / depth - label.width / 2), round(y / depth - label.height)
            labels.append(_clear_of(labels, Card(label, max(min(left, width - label.width), 0), top)))
    laid = labels + laid
    if banner.width:
        laid.append(Card(banner, (width - banner.width) // 2, round(0.9 * height) - banner.height))
    left = margin
    for index, text in enumerate(caption.footer):
        note = _strip(((text, _DARK if index else _SLATE),), round(14 * unit))
        laid.append(Card(note, left, height - margin - note.height))
        left += note.width
    return laid


def _scoreboard(parts: Parts, snapshot: Snapshot, caption: Caption) -> tuple[tuple[_Cell, ...], tuple[_Cell, ...]]:
    """The board at the top, and the banner."""
    minutes, tenths = divmod(int(snapshot.time * 10 + 1e-6), 600)
    lineup, outcome = parts.lineup, caption.outcome
    if snapshot.counts is None or not lineup.goal_columns:
        words = "BALL WON" if outcome == "lost" and lineup.side else OUTCOMES.get(outcome, outcome.upper())
        board = ((f"{minutes}:{tenths / 10:04.1f}", _WHITE), (caption.score, _DARK))
        return board, ((words, GOALKEEPER if outcome == "goal" else _DARK),)
    goals = ("{:g} \N{EN DASH} {:g}".format(*snapshot.counts[lineup.goal_columns]), _DARK)
    home, away = (_cut(caption.teams[0], 14) or "home", HOME), (_cut(caption.teams[1], 14) or "away", AWAY)
    banner: tuple[_Cell, ...] = (("FULL TIME", _WHITE), goals) if outcome else ()
    if caption.scorer is not None and not outcome:
        banner = (("GOAL!", GOALKEEPER), (home, away)[caption.scorer])
    return ((f"{minutes}:{tenths // 10:02}", _WHITE), home, goals, away), banner


def _activities(parts: Parts, snapshot: Snapshot) -> Sequence[str]:
    """In a crowd, only those of each side's nearest robot to the ball, and of robots that are down or saving."""
    lineup, distances = parts.lineup, np.linalg.norm(snapshot.poses[:, :2] - snapshot.ball[:2], axis=1)
    if lineup.robots <= MOST_CAPTIONED:
        return snapshot.activities
    nearest = [side.min() for side in np.split(distances, [lineup.home_robots]) if len(side)]
    return [
        word * (far in nearest or word in POSTURES) for word, far in zip(snapshot.activities, distances, strict=True)
    ]


def _cut(text: str, length: float) -> str:
    return text if len(text) <= length else text[: max(int(length) - 1, 0)] + "\N{HORIZONTAL ELLIPSIS}"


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
def _strip(cells: tuple[_Cell, ...], size: int) -> Image.Image:
    """Texts side by side, each on its own colour."""
    size = max(size, 6)
    pad, texts = round(0.45 * size), [_runs(fonts.drawable(text), size) for text, _ in cells]
    widths = [round(sum(font.getlength(run) for run, font in runs)) + 2 * pad if runs else 0 for runs in texts]
    image = Image.new("RGB", (sum(widths), round(1.55 * size)))
    pen, left = ImageDraw.Draw(image), 0
    for runs, (_, colour), width in zip(texts, cells, widths, strict=True):
        pen.rectangle((left, 0, left + width, image.height), colour)
        x: float = left + pad
        for run, font in runs:
            pen.text((x, round(1.14 * size)), run, _DARK if colour[1] > 160 else _WHITE, font, anchor="ls")
            x += font.getlength(run)
        left += width
    return image


def _runs(text: str, size: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """Pillow draws with one font at a time, so `text` is cut where the font changes."""
    runs = groupby(text, lambda letter: fonts.BOLD if fonts.has(fonts.BOLD, letter) else fonts.JAPANESE)
    return [("".join(letters), _font(file, size)) for file, letters in runs]


_font = cache(ImageFont.truetype)
