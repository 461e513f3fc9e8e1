"""The one error that users are meant to see."""


class StereoStyleError(Exception):
    """Something the user can put right. The message is one line: the file, the cause and the remedy."""
