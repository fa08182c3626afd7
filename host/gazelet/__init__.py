"""Where on the screen its user is looking."""

from gazelet.errors import GazeletError
from gazelet.sample import Sample

__all__ = ["GazeletError", "Sample"]
