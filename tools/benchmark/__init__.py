"""Every speed that docs/speed.md shows, measured through the interfaces that users call."""
