"""A fault in the book itself, as opposed to one in the user's options."""


class BuildError(RuntimeError):
    """A chapter or page could not be built. The message says which, where and why."""
