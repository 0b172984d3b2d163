"""The RoboCup 2D keepaway benchmark (Stone, Kuhlmann, Taylor and Liu 2006).

Inside this package time is counted in cycles of 0.1 s and speeds are metres per cycle, as on the RoboCup server.
Points are complex numbers, and angles are radians.
"""
