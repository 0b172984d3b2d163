"""robosoccer watch"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

SECTIONS = ("game",)

_FILES = ("video", "record", "plot", "save_scene")


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d+)[x\N{MULTIPLICATION SIGN}](\d+)", text.lower())):
        raise ArgumentTypeError(f"give a width and a height such as 1280x720, not {text!r}")
    return int(sides[1]), int(sides[2])


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="POLICY|RECORDING", help="a run folder, a policy file, a built-in name or a recording")
    add("--against", metavar="POLICY", help="the other side's policy (default: the game's, or that of training)")
    add("--video", metavar="FILE", help="write an .mp4 or .gif instead of opening a window")
    add("--record", metavar="FILE", help="write a recording (.npz) instead of opening a window")
    add("--plot", metavar="FILE", help="write a top-down .png, .svg or .pdf instead of opening a window")
    add("--save-scene", metavar="FILE", help="write the moment --at SECONDS as a scene (.toml)")
    add("--at", type=float, metavar="SECONDS", help="see --save-scene")
    add("--episodes", type=int, metavar="N", help="default: 1 in files, all of a recording; the window keeps playing")
    add("--seed", type=int, metavar="N", help="the first episode's seed (default: 0, or a recording's first)")
    add("--outcome", metavar="NAME", help="only episodes that end so: goal, lost, save, tackle, out, won, drew...")
    add("--engine", metavar="bullet|planar", help="for the NAO games (default: bullet)")
    add("--size", type=_size, metavar="WxH", help="of the window or video (default: 1280x720; 640x360 for a GIF)")
    add("--fps", type=float, metavar="N", help="a video's frames a second (default: 25; 12.5 for a GIF)")
    add("--speed", type=float, metavar="X", help="2 is twice as fast as real time (default: 1)")
    add("--camera", metavar="broadcast|still|top", help="default: broadcast on bullet, otherwise top")
    add("--beliefs", type=int, metavar="ROBOT", help="with --game.senses nao: draw what this robot, from 0, believes")


def _say(*lines: str) -> None:
    for line in lines:
        print(line, flush=True)


def run(arguments: Namespace) -> None:
    from robosoccer.api import watch
    from robosoccer.viewer.lineup import summary
    from robosoccer.viewer.outputs import Viewing

    given = vars(arguments)
    watch(
        arguments.source,
        game=arguments.game,
        progress=True,
        on_start=lambda recording: _say(*recording.notes()),
        on_episode=lambda episode: _say(summary(episode)),
        **{name: given[name] for name in ("engine", "against", *Viewing.model_fields)},
    )
    for name in _FILES:
        if given[name]:
            print(f"wrote {given[name]}")
