"""The two papers' methods as published."""
