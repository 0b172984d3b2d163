"""Proximal policy optimisation (Schulman et al. 2017), with each player's own critic or a central one."""
