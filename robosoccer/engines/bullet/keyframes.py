"""Plays the whole-body motions in assets/motions.json, which scripts/search_motions.py finds.

A keyframe is the seconds to reach it, then the left leg's six angles, then the right leg's if they differ. Rolls are
positive outwards on both sides. One without angles is the standing posture. Targets move linearly between keyframes.
"""

import json
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from robosoccer.core.arrays import Floats, Record, Records
from robosoccer.core.assets import asset
from robosoccer.core.kernel import kernel
from robosoccer.engines.gait import FRAME
from robosoccer.engines.motions import CLIP_FRAMES, Clip

Motions: TypeAlias = Mapping[str, Sequence[Sequence[float]]]  # keyframes by the clip's name
MOTIONS_FILE = asset("motions.json")

_OUTWARDS = np.array([1, 1, 1, 1, 1, 1, 1, -1, 1, 1, 1, -1])
_TRACK = np.dtype([("lead_in", "i8"), ("targets", "f8", (2, max(CLIP_FRAMES), 12))])  # to the left, and mirrored


def stored_motions() -> Motions:
    motions: Motions = json.loads(MOTIONS_FILE.read_bytes())
    return motions


def tracks_of(motions: Motions, standing: Floats) -> Records:
    """[clips] the motor targets for every frame. `standing` [12] is the walk's posture."""
    tracks, times = np.zeros(len(Clip), _TRACK), FRAME * np.arange(1, max(CLIP_FRAMES) + 1)
    for clip in Clip:
        keyframes = motions["block"][-1:] if clip == Clip.HOLD else motions.get(clip.name.lower(), [[0.2]])
        reached = np.cumsum([keyframe[0] for keyframe in keyframes])
        poses = np.array([np.resize(angles or standing[:6], 12) for _, *angles in keyframes])
        left = np.column_stack([np.interp(times, reached, joint) for joint in poses.T])
        tracks[clip] = round(reached[0] / FRAME), [left * _OUTWARDS, np.roll(left, 6, axis=1) * _OUTWARDS]
    return tracks


@kernel
def play(stride: Record, tracks: Records, targets: Floats) -> None:
    """Move `targets` [12] on by a frame. The first keyframe is approached from wherever they were."""
    track = tracks[stride.clip]
    share = 1 / max(track.lead_in - stride.frame, 1)
    for joint in range(len(targets)):
        targets[joint] += share * (track.targets[int(stride.side < 0), stride.frame, joint] - targets[joint])
    stride.frame += 1
