"""The desktop's windows. Nothing outside this package imports Qt."""
