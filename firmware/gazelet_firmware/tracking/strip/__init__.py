"""From a frame to an observation, for a wearer of the striped strip."""
