"""Stable-Baselines3 models with compiled gradient steps. `make.make_learner` builds one."""
