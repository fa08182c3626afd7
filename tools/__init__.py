"""Benchmarks and maintainers' scripts."""
