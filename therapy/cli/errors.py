class BadInput(Exception):
    """The command cannot go on. Its message names the cause, and the exit code is 2."""
