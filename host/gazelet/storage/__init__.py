"""Profiles, recordings and gaze logs on disk."""
