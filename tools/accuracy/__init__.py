"""Measures accuracy on the simulator, for docs/research/accuracy.md."""
