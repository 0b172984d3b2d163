"""Training: configs, team wrappers, the collector, SB3 learners and run folders."""
