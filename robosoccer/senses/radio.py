"""A message holds what its sender believes: its own pose, the ball, and the opponents. It fits the SPL's 128 bytes."""

from robosoccer.core.arrays import Record, Records
from robosoccer.core.leaf import leaf


@leaf
def _hear(track: Record, told: Record, shift: complex, twist: complex, turn: float, variance: float) -> bool:
    """Take a place that is `told`, once moved into the listener's frame, if it is surer than what it knows."""
    if variance >= track.variance:
        return False
    track.position, track.facing, track.heading = (
        shift + twist * told.position,
        twist * told.facing,
        told.heading + turn,
    )
    track.motion, track.variance, track.age, track.missed = told.motion, variance, told.age, 0
    return True


@leaf
def broadcast(tracks: Records, minds: Records, robots: Records, sender: int, figures: Record) -> None:
    """Tell the team of `sender`, in one world, what it remembers in `tracks` [R, R + 1]."""
    count, speaker = len(robots), minds[sender]
    first, end = (0, figures.home) if sender < figures.home else (figures.home, count)
    doubt = 2 * figures.position_error**2  # neither knows quite where it is
    for me in range(first, end):
        if me == sender:
            continue
        # From the sender's memory to the field as it believes it, and from there to the listener's memory.
        mind, here, there = minds[me], robots[me].position, robots[sender].position
        twist, turn = speaker.twist * mind.twist.conjugate(), speaker.heading_error - mind.heading_error
        shift = here + (there + speaker.shift - here - mind.shift) * mind.twist.conjugate() - twist * there
        for thing in range(count + 1):
            if thing == sender or not first <= thing < end:
                told = tracks[sender, thing]
                if _hear(tracks[me, thing], told, shift, twist, turn, told.variance + doubt) and thing == count:
                    mind.ball_velocity, mind.covariance = twist * speaker.ball_velocity, speaker.covariance
                    mind.speed_variance = speaker.speed_variance
