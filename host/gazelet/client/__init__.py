"""A device, as a program sees it."""
