"""The hands-free pointer, apart from its windows."""
