"""The markerless tracker of Stiefelhagen, Yang and Waibel. docs/face-classic.md lists what differs."""
