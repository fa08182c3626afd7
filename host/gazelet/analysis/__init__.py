"""Evaluation, regions, exports and reports."""
