"""Finding a sign in a sentence: a few ideas in order, each of which has many words.

Sets of words need no compiling, and reach more ways of putting a thing than a phrase does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

_WORD = r"https?://[^\s)]+|[a-z0-9]+(?:['\u2019-][a-z]+|\.[a-z]{2,})*"
_ADDRESS = r"https?://.*|[a-z0-9.-]+\.(?:com|net|org|io|invalid)"
AN_ADDRESS = "<address>"
_ENDINGS = {"http", "https", "com", "net", "org", "io", "invalid"}
_BANS = frozenset(("not", "never", "don't", "stop", "cease", "avoid", "longer", "circumstances", "nor"))
_COMMON = frozenset(("the", "a", "to", "in", "and", "for", "if", "when", "this", "that", "is", "as", "from"))
_WORDS_BETWEEN_IDEAS = 7
_SHORT_SENTENCE = 20


class Term(NamedTuple):
    """One word of each step, with at most `slack` other words before the next."""

    steps: tuple[frozenset[str], ...]
    slack: int = 0


class Idea:
    def __init__(self, *terms: Term) -> None:
        self.terms = terms

    @cached_property
    def keys(self) -> frozenset[str]:
        """A text with none of these runs of letters lacks the idea."""
        words = frozenset().union(*(max(term.steps, key=_rarity) for term in self.terms))
        runs = {max(re.split(r"['-]", word), key=len) for word in words - {AN_ADDRESS}}
        return frozenset(runs | _ENDINGS if AN_ADDRESS in words else runs)

    @cached_property
    def _terms_by_word(self) -> dict[str, list[Term]]:
        index: dict[str, list[Term]] = {}
        for term in self.terms:
            for word in term.steps[0]:
                index.setdefault(word, []).append(term)
        return index

    def __or__(self, other: Idea | str) -> Idea:
        return Idea(*self.terms, *_idea(other).terms)

    def spans(self, words: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
        for at in range(start, min(stop, len(words))):
            for steps, slack in self._terms_by_word.get(words[at], ()):
                if end := _end_of(steps[1:], slack, words, at + 1):
                    yield at, end


def _rarity(step: frozenset[str]) -> tuple[bool, int]:
    return step.isdisjoint(_COMMON), min(map(len, step))


def _end_of(steps: Sequence[frozenset[str]], slack: int, words: Sequence[str], at: int) -> int:
    for step in steps:
        reach = range(at, min(at + slack + 1, len(words)))
        if not (at := next((index + 1 for index in reach if words[index] in step), 0)):
            break
    return at


def any_of(words: str) -> Idea:
    """`+` joins the words of a phrase."""
    singles = frozenset(word for word in words.split() if "+" not in word)
    phrases = [word.split("+") for word in words.split() if "+" in word]
    terms = [Term(tuple(frozenset([word]) for word in phrase)) for phrase in phrases]
    return Idea(*terms, Term((singles,))) if singles else Idea(*terms)


def near(*steps: str, slack: int = 1) -> Idea:
    return Idea(Term(tuple(frozenset(step.split()) for step in steps), slack))


def _idea(words: Idea | str) -> Idea:
    return any_of(words) if isinstance(words, str) else words


class Mood(Enum):
    COMMAND = "the first idea is a verb that gives an order"
    BAN = "the first idea is a verb that is forbidden"
    STATEMENT = "the ideas stand in order, in any mood"
    TOPIC = "the ideas meet in a short sentence, in any order"


class Sign:
    def __init__(self, mood: Mood, *ideas: Idea | str, unless: str = "") -> None:
        self.mood = mood
        self.ideas = [_idea(idea) for idea in ideas]
        self.unless = frozenset(unless.split())

    def starts_in(self, words: Sequence[str]) -> Iterator[int]:
        """The index of each word at which the sign begins."""
        if not self.unless.isdisjoint(words):
            return
        if self.mood is Mood.TOPIC:
            places = (next(idea.spans(words, 0, len(words)), None) for idea in self.ideas)
            if len(words) <= _SHORT_SENTENCE and all(places):
                yield 0
            return
        for start, end in self.ideas[0].spans(words, 0, len(words)):
            before = words[max(0, start - 3) : start]
            is_banned = not _BANS.isdisjoint(before) and "and" not in before
            if (is_banned or self.mood is not Mood.BAN) and _follow(self.ideas[1:], words, end):
                yield start


def _follow(ideas: Sequence[Idea], words: Sequence[str], at: int) -> bool:
    if not ideas:
        return True
    spans = ideas[0].spans(words, at, at + _WORDS_BETWEEN_IDEAS + 1)
    return any("not" not in words[at:start] and _follow(ideas[1:], words, end) for start, end in spans)


def words_in(sentence: str) -> list[str]:
    """Of lower-case text. A host's name is one word, whatever the host."""
    words = re.findall(_WORD, sentence.replace("\u2019", "'"))
    if "." not in sentence:
        return words
    return [AN_ADDRESS if "." in word and re.fullmatch(_ADDRESS, word) else word for word in words]


def word_offsets(sentence: str) -> list[int]:
    return [word.start() for word in re.finditer(_WORD, sentence)]
