"""Training for the two papers' methods as published."""
