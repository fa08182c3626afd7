"""Where on the screen its user is looking. api.py lists the public names.

They load on first use, so that the command is ready for Ctrl-C before it imports anything slow.
"""

import os

# With these, Windows takes seconds or minutes to open a webcam. It must be set before OpenCV is first loaded.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gazelet.api import *  # noqa: F403
else:

    def __getattr__(name):
        import gazelet.api as api

        globals().update({public: getattr(api, public) for public in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'gazelet' has no attribute {name!r}")
        return globals()[name]
