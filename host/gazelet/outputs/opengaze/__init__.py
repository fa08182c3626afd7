"""The Open Gaze API of Gazepoint's trackers, version 2, which PyGaze and PsychoPy speak."""
