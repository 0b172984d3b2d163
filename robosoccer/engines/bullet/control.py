"""Each frame of one world's robots: what their motors are told, and where that has brought them."""

from robosoccer.core.arrays import Floats, Records
from robosoccer.core.geometry import unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.engines.bullet.keyframes import play
from robosoccer.engines.bullet.torso import CHEST_ABOVE_HIPS, FALLEN_HEIGHT, attitude, lie, pose_of_hips
from robosoccer.engines.bullet.walk import plan_pressure, stand_still, walk
from robosoccer.engines.footsteps import Step, is_kick, motion, next_step, stance, strike_frame
from robosoccer.engines.gait import FRAMES_PER_TICK
from robosoccer.engines.motions import begin_save, next_clip, topple

_SWING = (-3, 1)  # frames from a strike


@kernel
def drive(
    robots: Records,
    strides: Records,
    balances: Records,
    orders: Records,
    tunings: Records,
    tracks: Records,
    sensed: Floats,
    ball: complex,
    ball_velocity: complex,
    targets: Floats,
) -> bool:
    """Fill `targets` [R, 12] for the next frame. Returns whether anybody is swinging a foot at the ball."""
    swinging = False
    for i in range(len(robots)):
        robot, stride = robots[i], strides[i]
        if stride.step == Step.WHOLE_BODY and stride.frame == stride.frames:
            next_clip(robot, stride, orders[i], lie(sensed[i], stride))
            if stride.step != Step.WHOLE_BODY:
                stand_still(strides, balances, i, tunings, targets[i])
        begin_save(robot, stride, orders[i])
        if stride.step == Step.WHOLE_BODY:
            play(stride, tracks, targets[i])
            continue
        if stride.frame == stride.frames:
            next_step(stride, orders[i], robot, ball, ball_velocity)
            plan_pressure(balances[i], stride, tunings[0])
        walk(robot, stride, balances[i], tunings[0], sensed[i], targets[i])
        swinging |= is_kick(stride) and _SWING[0] <= stride.frame - strike_frame(stride) <= _SWING[1]
    return swinging


@kernel
def locate(robots: Records, strides: Records, balances: Records, sensed: Floats) -> None:
    """Update each robot's pose and motion from `sensed` [R, 10]."""
    for i in range(len(robots)):
        robot, stride, balance = robots[i], strides[i], balances[i]
        if stride.step != Step.WHOLE_BODY and sensed[i, 2] < FALLEN_HEIGHT:
            topple(robot, stride, lie(sensed[i], stride))
        if stride.step == Step.WHOLE_BODY:
            robot.position, robot.heading = pose_of_hips(sensed[i])
        else:
            roll, pitch, yaw = attitude(sensed[i])
            centre, centre_yaw = stance(stride)
            robot.position = complex(sensed[i, 0], sensed[i, 1]) - CHEST_ABOVE_HIPS * complex(pitch, -roll) * unit(yaw)
            robot.position += (centre - balance.torso) * unit(yaw - balance.yaw)
            robot.heading, robot.motion = wrap(yaw + centre_yaw - balance.yaw), motion(stride)
        robot.facing, robot.listening = unit(robot.heading), stride.frames - stride.frame < FRAMES_PER_TICK
