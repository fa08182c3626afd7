"""Makes the general eye network: renders its examples, trains it and writes its weights."""
