"""A procedural, seeded person in front of a camera, for the real device loop."""
