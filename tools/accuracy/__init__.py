"""Measures accuracy on the simulator, for the accuracy and baselines pages of docs/."""
