class BackupError(Exception):
    """A backup cannot be made or used. The message names the cause, and nothing has changed."""


class NewerRelease(BackupError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is from a newer release of Deftdeck; upgrade to open it")


class Damaged(BackupError):
    def __init__(self) -> None:
        super().__init__("the backup is damaged: it was cut short or altered")
