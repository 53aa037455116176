"""How many steps a file may take. Each file brings its own, so that none can use up another's."""

from __future__ import annotations

from skill_eval.audit.code.parse.tree import PastLimit

_STEPS_PER_CHARACTER = 1
_SPARE_STEPS = 100_000


class Budget:
    """Every function is followed once whatever has been spent. The budget is for following code again."""

    def __init__(self) -> None:
        self.spent = 0
        self._granted = _SPARE_STEPS
        self.scripts: set[object] = set()  # those that the file runs, each of which adds to its budget once

    def grant(self, code: str) -> None:
        self._granted += _STEPS_PER_CHARACTER * len(code)

    @property
    def allows_detail(self) -> bool:
        return self.spent < self._granted

    @property
    def allows_more(self) -> bool:
        """The second half is kept for calls that carry a secret, a download or decoded text."""
        return self.spent < 2 * self._granted

    def pay_to_read(self, code: str) -> None:
        """For code that other code builds and runs."""
        self.spent += len(code) // 4 + 5
        if self.spent > 3 * self._granted:
            raise PastLimit("it takes too many steps to follow")
