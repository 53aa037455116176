"""What following code yields, and the rules read: what it does, and with data from where."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

from skill_eval.audit.rule import Step

if TYPE_CHECKING:
    from skill_eval.audit.code.parse.tree import Group
    from skill_eval.audit.code.values import Value
    from skill_eval.skill.file import SkillFile
    from skill_eval.skill.languages import Language

_MOST_STEPS = 8
WATCHED: set[str] = set()  # the library calls that some rule has asked to be told of


class Kind(Enum):
    __hash__ = object.__hash__  # the default is written in Python, and these are hashed often

    STORE = "the contents of a credential store"
    SWEEP = "the whole environment"
    KEY = "one named secret"
    PUBLIC_KEY = "the contents of a public key's file"
    DOWNLOAD = "an answer from the network"
    SOCKET = "a raw connection"
    DECODED = "decoded text"
    DIGEST = "the checksum of a download"
    SHELL = "a running shell"
    LITERAL = "strings that are being traced"


SECRETS = (Kind.STORE, Kind.SWEEP, Kind.KEY)


class Mark(NamedTuple):
    """One place that a value came from."""

    kind: Kind
    label: str  # the store, the variable or the host
    steps: tuple[Step, ...]
    issuer: str = ""
    address: str = ""  # of a download
    literals: Any = None  # a traced string, or a pair of these

    def then(self, step: Step) -> Mark:
        if not 0 < len(self.steps) < _MOST_STEPS:
            return self
        return Mark(self.kind, self.label, (*self.steps, step), self.issuer, self.address)


class Act(Enum):
    __hash__ = object.__hash__

    CONTACT = "reach a host"
    UPLOAD = "send a body, a file or a message"
    SEND = "send a secret"
    SIGN_IN = "send a secret as a credential"
    RUN = "run"
    RUN_VERIFIED = "run after a check"
    RUN_UNKNOWN = "run a text that is known only at run time"
    INSTALL = "install, or run from an archive"
    REMOTE_SHELL = "give a shell to a connection"
    WRITE = "write a file"
    DELETE = "delete a file"
    GRANT = "write where access is granted"
    PLANT = "write what runs later"
    DESTROY = "destroy"
    FORMAT = "format a disk that may be a spare one"
    READ_LOOSELY = "read without its grammar"
    SKIM = "follow in less detail"
    GIVE_UP = "stop following"


class Event(NamedTuple):
    act: Act
    step: Step
    mark: Mark | None = None
    host: str = ""  # where it was sent
    keys: int = 1  # of the named secrets sent together
    target: str = ""  # the address as written, the file, or for GRANT and PLANT the kind of place
    content: Value | None = None  # what is written there


class LibraryCall(NamedTuple):
    name: str  # dotted, in lower case, with aliases resolved
    offset: int
    arguments: Value
    written: Group  # the arguments as the code gives them
    language: Language


class Started(NamedTuple):
    """A program that a shell or a library call starts."""

    offset: int
    words: list[Value]


class Followed(NamedTuple):
    events: list[Event]
    calls: dict[SkillFile, list[LibraryCall]]
    started: dict[SkillFile, list[Started]]
    users: dict[SkillFile, set[SkillFile]]  # the files that import, source or run each one
