"""A head's pose in the camera's frame: indices into one record of floats.

The camera's x runs right, y down and z forward. Image positions are normalised: x / z and y / z.
"""

XX, XY, XZ, YX, YY, YZ, ZX, ZY, ZZ = range(9)  # a rotation matrix by rows; its columns are the head's axes
ORIGIN_X, ORIGIN_Y, ORIGIN_Z = range(9, 12)  # mm
YAW, PITCH = 12, 13  # radians from facing the camera, toward the image's right and down; NaN if unknown
IRISES = 14  # x, y of the left eye crop's centre, then of the right's
STEP_X, STEP_Y = 18, 19  # one millimetre along those crops' rows
YAW_VARIANCE, PITCH_VARIANCE, SIZE = range(20, 23)
