"""The figures of the walk and the kick that both engines, and the skills, plan with."""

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
RANGE_PER_FOOT_SPEED = 3.9
IDLE_FOOT_SPEED = 0.42
