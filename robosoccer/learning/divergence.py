"""Divergence. Importing this loads neither torch nor numba."""

from robosoccer.core.errors import RobosoccerError


class Diverged(RobosoccerError):
    """A loss or a weight is no longer finite. The learner is of no further use."""

    @classmethod
    def by(cls, update: int) -> "Diverged":
        return cls(f"learning diverged by update {update}: a loss or weight is not finite; try a lower learning rate")
