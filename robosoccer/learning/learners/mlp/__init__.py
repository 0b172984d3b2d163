"""The compiled gradient steps of small ReLU networks."""
