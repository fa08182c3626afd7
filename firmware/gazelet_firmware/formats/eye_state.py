"""One eye's features and gaze: indices into a record of floats. A frame has two records, left first."""

# In mm from the eye crop's centre. The anchor is the eye region (lids and corners) as a landmark:
# ANCHOR is where the head's pose puts it, and SHIFT is how far from there it was measured.
IRIS_X, IRIS_Y, SHIFT_X, SHIFT_Y, ANCHOR_X, ANCHOR_Y = range(6)
GAZE_X, GAZE_Y = 6, 7  # screen pixels
TURN_X, TURN_Y = 8, 9  # the eye's direction in the head's frame: sines to the image's right, and down
WEIGHT = 10  # 0 for an eye that is not to be used
SLIP_X, SLIP_Y = 11, 12  # the estimate of the true shift, by which the eyeball is moved

# From the personal regressors.
IRIS_CORRELATION, ANCHOR_CORRELATION = 13, 14  # with their templates
APPEARANCE_RESIDUAL = 15  # screen pixels to add to the gaze: x, y with both eyes, then x, y alone

# From the general networks. The lids' distances from the iris and the expected errors are in mm.
REGION_X, REGION_Y = 19, 20  # where the template's centre lies in the crop
UPPER_LID, LOWER_LID, IRIS_ERROR, REGION_ERROR = range(21, 25)
MEAN_SHIFT_X, MEAN_SHIFT_Y = 25, 26  # over the last moments
VISIBLE, MATCH = 27, 28  # logits: an iris shows; the region is the template's

# What the general path keeps from frame to frame.
SHIFT_COUNT, SLIP_AGE = 29, 30  # the measurements in MEAN_SHIFT, and the seconds since its last
LAST_ANCHOR_X, LAST_ANCHOR_Y = 31, 32  # at that time
RECENT_LID, SIZE = 33, 34  # UPPER_LID over the last moments
