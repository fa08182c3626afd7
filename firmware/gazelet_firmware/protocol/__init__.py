"""The serial protocol, free of I/O. docs/reference/protocol.md specifies it."""
