"""The printed strip's dimensions, shared by the tracker, the simulator and the PDF.

The strip's frame has its origin at the centre of the bands. Seen from the camera, x runs right,
y down and z away, into the head.
"""

WIDTH_MM = 140.0
BAND_MM = 4.0  # white, black, white, black, white
HEIGHT_MM = 5 * BAND_MM

# A white tab leaves the middle of the top edge as a ramp, up and forward so that it hides no band
# from a camera above. It ends in an upright square flag with a black disc at its centre: the mark.
FLAG_MM = 16.0
RAMP_RISE_MM = 15.0
MARK_RAISE_MM = 25.0
MARK_RADIUS_MM = 4.0
MARK_Y_MM = -(HEIGHT_MM / 2 + RAMP_RISE_MM + FLAG_MM / 2)
