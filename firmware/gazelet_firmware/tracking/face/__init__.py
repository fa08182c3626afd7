"""From a frame to an observation, for a bare face. Needs numpy."""
