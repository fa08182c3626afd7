"""Where a head is, seen from the camera: indices into one record of floats.

The camera's x runs right, y down and z forward. A place in the picture is given as x / z and y / z.
"""

# It starts with a rotation matrix by rows, whose columns are the head's axes.
ORIGIN = 9  # mm
# Radians from facing the camera, positive toward the picture's right and down. NaN if unknown.
YAW, PITCH = 12, 13
IRISES = 14  # left, then right: the centres of the observation's pictures
STEP = 18  # one millimetre along those pictures' rows
DOUBT = 20  # the variances of yaw and pitch
SIZE = 22
