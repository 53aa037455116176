"""The one error that users see without a traceback."""


class SkillEvalError(Exception):
    """Bad input or a missing tool. `message` says what and where; `hint` says how to mend it."""

    def __init__(self, message: str, hint: str = "", exit_code: int = 2) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.exit_code = exit_code

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()
