"""The error that users see."""


class GazeletError(Exception):
    """Something the user can put right. The message names the cause and the next step."""
