"""What the two general eye networks take and give. Lengths are millimetres in an eye's crop."""

# The iris network sees the middle of the crop.
IRIS_COLUMNS, IRIS_ROWS = 28, 20
# The limbus's centre; the log of its expected error; up and down to the lids; the logit that an iris shows.
IRIS_X, IRIS_Y, IRIS_LOG_ERROR, UPPER_LID, LOWER_LID, VISIBLE = range(6)

# The anchor network sees the eye region, mirrored to be the image's right eye, and the person's template.
TEMPLATE_COLUMNS, TEMPLATE_ROWS = 52, 28
TEMPLATE_SIZE = TEMPLATE_COLUMNS * TEMPLATE_ROWS
# How far the region lies from the template; the logs of both expected errors; the logit of one person.
MOVE_X, MOVE_Y, LOG_ERROR_X, LOG_ERROR_Y, MATCH = range(5)

OUTPUTS = 8
