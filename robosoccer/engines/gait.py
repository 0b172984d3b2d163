"""The figures of the walk, the kicks and the saves that both engines, and the skills, plan with."""

FRAME = 0.02  # s between two updates of the motor targets
FRAMES_PER_TICK = 5
STEP_FRAMES = 11  # a step takes 0.22 s
KICK_FRAMES = 29  # a kick is one long step
STRIKE_FRAME = 13  # when its foot meets the ball
STEP_TIME = STEP_FRAMES * FRAME
KICK_TIME = KICK_FRAMES * FRAME

# Top speeds. The robot can go faster, but no longer copes with every change of command.
MAX_FORWARD = 0.25  # m/s
MAX_BACKWARD = 0.15
MAX_SIDEWAYS = 0.15
MAX_TURN = 1.2  # rad/s

# The most that one step may differ from the step before.
FORWARD_CHANGE = 0.025  # m
SIDEWAYS_CHANGE = 0.025
TURN_CHANGE = 0.2  # rad

KICK_DISTANCE = 0.175  # m from the ankles to the ball's centre
MIN_KICK_RANGE = 0.75  # m
MAX_KICK_RANGE = 3.75  # the motors give no more
# The ball rolls about RANGE_PER_FOOT_SPEED metres further for each m/s of foot speed above IDLE_FOOT_SPEED.
RANGE_PER_FOOT_SPEED = 3.65
IDLE_FOOT_SPEED = 0.42

# A quick kick is one step of the walk, a little longer than the others. The robot steps up to the ball by itself.
QUICK_KICK_FRAMES = 18
QUICK_STRIKE_FRAME = 11
QUICK_KICK_TIME = QUICK_KICK_FRAMES * FRAME
MIN_QUICK_KICK_RANGE = 0.4  # m
MAX_QUICK_KICK_RANGE = 1.5
QUICK_KICK_ARC = 0.8  # rad between the aim and the way to the ball, within which the robot need not walk round it
QUICK_FOOT_SPEEDS = (0.55, 0.84)  # m/s that give the shortest and the longest

# Saves begin at once, even in mid-step, but not in mid-kick. A reach is to the centre of a ball that is stopped.
BLOCK_REACH = 0.17  # m to either side
BLOCK_DELAY = 0.2  # s from the request until it covers that
BLOCK_TIME = 0.4  # s to get down. It then holds for as long as it is asked to
RISE_TIME = 1.6  # s from there to standing
DIVE_REACH = 0.6  # m to one side
DIVE_DELAY = 0.6
DIVE_TIME = 1.5  # s until it begins to get up
