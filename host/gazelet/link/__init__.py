"""Talking to a device."""
