"""Preparing, updating and examining a device."""
