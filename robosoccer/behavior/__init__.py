"""Skills and scripted opponents, written once for both engines."""
