"""Every speed that docs/internals/speed.md shows, measured through the interfaces that users call."""
