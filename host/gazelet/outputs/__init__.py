"""Gaze in the protocols that other programs speak. Each output is a listener of a client, and never waits."""
