"""From a frame to a reading, free of I/O."""
