"""The markerless tracker of Stiefelhagen, Yang and Waibel. docs/internals/baselines.md lists what differs."""
