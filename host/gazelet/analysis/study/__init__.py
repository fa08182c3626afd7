"""Many logs, cut into trials, as tidy tables and one page."""
