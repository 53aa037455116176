"""What following code yields, and the flow rules read: what it does, and with data from where."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from skill_eval.audit.rule import Step

_MOST_STEPS = 8


class Kind(Enum):
    STORE = "the contents of a credential store"
    SWEEP = "the whole environment"
    KEY = "one named secret"
    DOWNLOAD = "an answer from the network"
    SOCKET = "a raw connection"
    DECODED = "decoded text"
    DIGEST = "the checksum of a download"
    SHELL = "a running shell"


SECRETS = (Kind.STORE, Kind.SWEEP, Kind.KEY)


class Mark(NamedTuple):
    kind: Kind
    label: str  # the store, the variable or the host
    steps: tuple[Step, ...]
    issuer: str = ""

    def then(self, step: Step) -> Mark:
        return self._replace(steps=(*self.steps, step)) if len(self.steps) < _MOST_STEPS else self


class Act(Enum):
    SEND = "send"
    SIGN_IN = "send as a credential"
    RUN = "run"
    RUN_VERIFIED = "run after a check"
    INSTALL = "install, or run from an archive"
    REMOTE_SHELL = "give a shell to a connection"
    DESTROY = "destroy"
    FORMAT = "format a disk that may be a spare one"
    GIVE_UP = "stop following"


class Event(NamedTuple):
    act: Act
    step: Step
    mark: Mark | None = None
    host: str = ""  # where it was sent
    keys: int = 1  # of the named secrets sent together
