"""Finding both irises, given where the head is. Both methods share it."""
