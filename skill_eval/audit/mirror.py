"""Reading a repository's policy as it was at another revision."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple


class Mirror(NamedTuple):
    """Files keep the names that they have in the work tree, and are read from the copy."""

    top: Path  # of the work tree
    copy: Path
    ref: str

    def copy_of(self, path: Path) -> Path:
        """No link within the work tree is followed, since the change under review may have made it."""
        path = Path(os.path.abspath(path))  # noqa: PTH100
        for folder in (*reversed(path.parents), path):
            if folder.resolve() == self.top:
                return self.copy / path.relative_to(folder)
        return path

    def original_of(self, path: Path) -> Path:
        return self.top / path.relative_to(self.copy) if path.is_relative_to(self.copy) else path
