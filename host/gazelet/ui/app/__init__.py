"""The windows of `gazelet app`."""
