class BadInput(Exception):
    """The command cannot go on. Its message names the cause, and the exit code is 2."""


class Damage(Exception):
    """A check found damage. The command prints the message and exits with 1."""
