"""The Windows download. See docs/build/windows.md."""
