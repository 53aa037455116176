"""What a result says, in terms that every format can render. All text here is raw: the formats escape it."""

# Every audit imports this, and annotations that stay strings are slow to turn into NamedTuples.
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from skill_eval.schemas import AuditReport

if TYPE_CHECKING:
    from skill_eval.report.plots import CostPlot, IntervalPlot

Json = dict[str, Any]
Tone = Literal["good", "bad", "warn", "info", "plain"]
FEW, MANY = 6, 50


@dataclass(eq=False, repr=False)
class Code:
    """A name, a path or a command."""

    text: str


@dataclass(eq=False, repr=False)
class Folder:
    """A terminal shows the whole path. A page, which is read elsewhere, shows the path in its repository."""

    path: str


@dataclass(eq=False, repr=False)
class Badge:
    """A verdict or a severity."""

    text: str
    tone: Tone


@dataclass(eq=False, repr=False)
class Link:
    """A link to a section or a card of the same page. Only HTML can follow it."""

    text: str
    anchor: str


@dataclass(eq=False, repr=False)
class Listing:
    """Names, of which so many are shown and the rest are counted. None shows them all."""

    items: Sequence[str]
    in_terminal: int | None = FEW  # without -v
    on_page: int | None = MANY


Span = str | Code | Folder | Badge | Link | Listing
Line = Span | tuple[Span, ...]


class Paragraph(NamedTuple):
    line: Line
    tone: Tone = "plain"  # any other sets it apart


class Bullets(NamedTuple):
    items: Sequence[Line]
    in_terminal: int | None = None  # how many are shown without -v


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Line]]
    align: str = ""  # a < or a > for each column; left where it ends
    as_pairs: bool = False  # its cells are too long for a terminal's columns, so a row reads "name: value"
    tags: Sequence[Mapping[str, Sequence[str]]] = ()  # for each row, its values under a `Filter`'s choices


class Filter(NamedTuple):
    """Narrows the rows that have tags, and the sections that they link to. Only HTML has it."""

    choices: Mapping[str, Mapping[str, str]]  # what to choose by -> a value -> how that reads


class Source(NamedTuple):
    label: str
    text: str


class Figure(NamedTuple):
    label: str
    value: str
    note: str = ""
    tone: Tone = "plain"

    @property
    def text(self) -> str:
        return f"{self.value} ({self.note})" if self.note else self.value


class Figures(NamedTuple):
    items: Sequence[Figure]


class Card(NamedTuple):
    title: Line
    blocks: Sequence["Block"]
    tone: Tone = "plain"
    anchor: str = ""


class SideBySide(NamedTuple):
    cards: Sequence[Card]


class Section(NamedTuple):
    title: Line
    blocks: Sequence["Block"]  # with none, the section is left out
    fold: Literal["none", "open", "closed"] = "none"
    anchor: str = ""
    # A terminal shows a "detail" only with -v. What is "bulky" is too long for Markdown as well.
    size: Literal["normal", "detail", "bulky"] = "normal"
    hint: str = ""  # follows the title where a terminal leaves the detail out
    is_report: bool = False  # it holds a whole result, within a larger one


Block: TypeAlias = (
    "Paragraph | Bullets | Table | Filter | Source | Figures | IntervalPlot | CostPlot"
    " | Card | SideBySide | Section"
)


class Document(NamedTuple):
    kind: str
    title: str
    subtitle: Line
    verdict: Badge | None
    blocks: Sequence[Block]
    answer: Line = ""  # in plain sentences. It comes first, and never starts with a skill's own text


class Place(NamedTuple):
    path: str  # of a file
    line: int | None = None


# Only "failed" and "errored" fail a gate, and a result has one exactly when its command exits non-zero.
Status = Literal["errored", "failed", "warning", "notice", "skipped", "passed"]


class Check(NamedTuple):
    name: str  # the same from run to run, so it holds no line number or score
    status: Status
    message: str = ""  # its first line can stand alone
    place: Place | None = None
    annotate: bool = True  # False if other checks say the same at their own places


class Suite(NamedTuple):
    name: str
    checks: Sequence[Check]
    log: Sequence[str] = ()


_Result = TypeVar("_Result")


class Description(Generic[_Result]):
    """One kind of result. A format asks for the part that it renders, so the others cost nothing."""

    json_indent: int | None = 2
    next_step = ""  # a command that shows why it failed; the text format ends with it

    def __init__(self, result: _Result, verbose: bool = False) -> None:
        self.result = result
        self.verbose = verbose

    def with_next_step(self, command: str) -> "Description[_Result]":
        self.next_step = command
        return self

    def document(self) -> Document:
        """For text, Markdown and HTML."""
        raise NotImplementedError

    def data(self) -> Json:
        """For JSON. A value that was not measured is None."""
        raise NotImplementedError

    def suites(self) -> Sequence[Suite]:
        """For JUnit and GitHub's annotations."""
        raise NotImplementedError

    def audits(self) -> Sequence[AuditReport]:
        """For SARIF."""
        raise NotImplementedError

    def headline(self) -> Line:
        """For --quiet."""
        raise NotImplementedError


def spans(line: Line) -> tuple[Span, ...]:
    return line if isinstance(line, tuple) else (line,)


def plain(line: Line) -> str:
    """For the formats that have no markup."""

    def text(span: Span) -> str:
        if isinstance(span, Listing):
            return listed(span.items, span.on_page)
        if isinstance(span, Folder):
            return span.path
        return span if isinstance(span, str) else span.text

    return "".join(map(text, spans(line)))


def listed(items: Sequence[str], most: int | None = MANY) -> str:
    return ", ".join(items[:most]) + and_more(items, most)


def and_more(items: Sequence[object], most: int | None) -> str:
    return f" and {len(items) - most:,} more" if most is not None and len(items) > most else ""


def verdict_badge(passed: bool, complete: bool = True) -> Badge:
    if not complete:
        return Badge("INCOMPLETE", "warn")
    return Badge("PASSED", "good") if passed else Badge("FAILED", "bad")
