"""Measures accuracy on the simulator, for docs/accuracy.md."""
