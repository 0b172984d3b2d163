"""What a soccer player sees and what it can choose. Importing this loads no simulator.

An observation is the player's `Own` block, then an `Other` block for each teammate, then one for each opponent. It is
in the team's frame: the goal to attack lies along +x, and +y is to the left. A length or time `v` that is "squashed by
k" is given as `v / (k + |v|)`, which keeps it within 1 on any pitch and leaves small values the most room.
"""

from enum import IntEnum, auto

DECISION_TIME = 0.5  # s
REWARD_TERMS = ("goal", "advance", "race")
COUNTS = ("goals_for", "goals_against", "shots", "saves", "passes_made", "possession_s", "falls_suffered")


class Skill(IntEnum):
    """Left and right are the team's. From `DRIBBLE` on, a skill plays the ball."""

    WATCH = 0  # stand, and turn to the ball
    MOVE_FORWARD = auto()
    MOVE_BACK = auto()
    MOVE_LEFT = auto()
    MOVE_RIGHT = auto()
    KEEP_GOAL = auto()  # just off the goal line; saves by itself
    GUARD = auto()  # further out, which narrows the angle; saves by itself
    CLOSE_DOWN = auto()  # right in front of the ball, on its way to the goal
    MARK = auto()  # on the goal side of the most dangerous opponent that is not on the ball
    SUPPORT_LEFT = auto()  # ahead of the ball, where a pass or a rebound can be shot
    SUPPORT_RIGHT = auto()
    SAVE = auto()  # step into a shot, block it or dive at it, whichever stops it
    MEET = auto()  # cut the ball off, or get behind it where it stops
    DRIBBLE = auto()  # towards the goal, round whoever is in the way
    DRIBBLE_LEFT = auto()
    DRIBBLE_RIGHT = auto()
    QUICK_KICK = auto()  # in stride, at the goal
    QUICK_KICK_LEFT = auto()
    QUICK_KICK_RIGHT = auto()
    POKE = auto()  # the best quick kick that needs little lining up, to win a duel
    PASS = auto()  # to the best placed teammate
    PASS_AHEAD = auto()  # into the space in front of one
    CLEAR = auto()  # a long kick into the best space
    SHOOT = auto()  # at the widest gap
    SHOOT_LEFT = auto()
    SHOOT_RIGHT = auto()


class Own(IntEnum):
    """The first block. "The rest" is where the ball will stop, or leave the pitch."""

    X = 0  # in half pitch lengths
    Y = auto()  # in half pitch widths
    FACING_X = auto()
    FACING_Y = auto()
    BALL_X = auto()  # as X and Y
    BALL_Y = auto()
    BALL_LOCAL_X = auto()  # in the robot's own frame, squashed by 0.5 m
    BALL_LOCAL_Y = auto()
    BALL_VELOCITY_X = auto()  # squashed by 1 m/s
    BALL_VELOCITY_Y = auto()
    TO_REST_X = auto()  # from the player, squashed by 1 m
    TO_REST_Y = auto()
    REST_TO_GOAL_X = auto()  # to the middle of the goal to attack, squashed by 2 m
    REST_TO_GOAL_Y = auto()
    REST_TO_OWN_GOAL = auto()  # a distance, squashed by 2 m
    BEHIND_BALL = auto()  # the cosine between the way to the rest and the way from there to the goal
    TIME_TO_BALL = auto()  # until the player could play it, squashed by 4 s
    LEAD_OVER_MATES = auto()  # how much sooner that is than for any teammate, squashed by 2 s
    TEAM_LEAD = auto()  # the same for the team's quickest player, over any opponent
    MATES_BEHIND = auto()  # how many are nearer to the own goal, squashed by 1
    SHOT_OPENING = auto()  # the aiming error that the best shot allows, squashed by 0.1 rad; -1 out of range
    SHOT_Y = auto()  # where in the goal that shot goes, in half goal widths
    OWN_GOAL_OPENING = auto()  # the opponents' SHOT_OPENING
    PASS_WORTH = auto()  # of the quickest player's best pass, squashed by 1 m gained; -1 if it cannot pass
    SHOT_COMING = auto()  # 1 less the time until the ball is in the own goal, squashed by 2 s; 0 if it will not be
    SHOT_MISS_Y = auto()  # how far to the player's left that ball will pass, squashed by 0.5 m
    RESTART = auto()  # the share of a free kick's time that is left; negative for the opponents'
    INDIRECT = auto()  # 1 while the team cannot score from where the ball is; -1 while the opponents cannot
    STALLING = auto()  # the share of the time allowed that has gone; negative if the opponents would be blamed
    SPEED = auto()  # forwards, in top speeds
    KICKING = auto()  # 0.5 while lining up, 1 while striking
    DOWN = auto()  # 1 off its feet, 0.5 in a block


class Other(IntEnum):
    """The block for another robot."""

    FROM_ME_X = 0  # squashed by 1 m
    FROM_ME_Y = auto()
    FROM_REST_X = auto()  # squashed by 1 m
    FROM_REST_Y = auto()
    FACING_X = auto()
    FACING_Y = auto()
    TIME_TO_BALL = auto()
    DOWN = auto()


def _mirrored(name: str) -> str:
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


SKILLS = tuple(skill.name.lower() for skill in Skill)
PASS_SKILLS = (Skill.PASS.value, Skill.PASS_AHEAD.value)
OWN_SIZE, OTHER_SIZE = len(Own), len(Other)
BALL_Y = Own.BALL_Y.value

# What y -> -y does: each skill's counterpart, and the sign of each number.
MIRRORED_SKILLS = tuple(SKILLS.index(_mirrored(name)) for name in SKILLS)
OWN_MIRROR = tuple(-1.0 if number.name.split("_")[-1] == "Y" else 1.0 for number in Own)
OTHER_MIRROR = tuple(-1.0 if number.name.split("_")[-1] == "Y" else 1.0 for number in Other)
