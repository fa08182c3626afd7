"""Frames, and patches sampled from them."""
