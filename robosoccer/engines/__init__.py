"""Physics: articulated robots in PyBullet, and the planar twin fitted to them."""
