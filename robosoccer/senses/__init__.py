"""What each robot believes about the world: a camera on a turning head, a memory, and the team's radio."""
