"""Plain value types."""
