"""Any language of calls and brackets, by tokens: Ruby, Go and the like, and code that does not parse.

It never fails on bad syntax: what it cannot place, it steps over.
"""

from __future__ import annotations

import re

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Group, Name, Node, Text, group

_TOKEN = (
    r"(?:[ \t\r]+|\\\n|%s)*(?:(?P<line>\n\s*)"
    r"|(?P<quote>[rRbBfFuU]{0,2}(?:\"\"\"|'''|[\"'`]))|(?P<name>[\w$@]+)"
    r"|(?P<sign>[=!]==?|=>|->|::|\?\.|\.\.\.|[<>+:|?]=|&&|\|\||\?\?|[\s\S])|\Z)"
)
_SLASHES, _HASH = r"//.*|/\*[\s\S]*?(?:\*/|\Z)", r"#.*"
_REGEX = r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,400}/"
_IMPORT = (
    r"import\s(?P<names>[\w\s$,*{}]{1,900}?)\bfrom\s{0,9}[\"'](?P<module>[^\"'\n]{1,200})[\"']"
    r"|(?:from (?P<package>[\w.]{1,200}) )?import (?P<plain>\([\w\s,]{1,900}\)|[\w., *]{1,900})"
)
_PASSED_OVER = {"await", "new", "async", "export", "default", "static", "typeof", "void", "not", "my", "with"}
_CONTROL = {"if", "elif", "else", "while", "switch", "catch", "try", "finally", "do", "except"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ENDS = {",", ";", ")", "]", "}", ""}
_COMPARISONS = {"==", "===", "!=", "!==", "<", ">", "<=", ">=", "in"}


def parse(code: str, hash_comments: bool = False) -> Node:
    return Reader(code, _TOKEN % (_HASH if hash_comments else _SLASHES), hash_comments).group("", maybe=False)


class Reader:
    def __init__(self, code: str, token: str, indents: bool = False) -> None:
        self.code = code
        self.pattern = re.compile(token)
        self.indents = indents  # blocks are told by indentation, as in Python
        self.depth = 0
        self.indent = 0
        self.seek(0)

    def seek(self, position: int) -> None:
        """Make the token at `position` the current one."""
        self.on_new_line = False
        while (found := self.pattern.match(self.code, position)) and found.lastgroup == "line":
            self.on_new_line, position = True, found.end()
            self.indent = len(found["line"].rpartition("\n")[2])
        self.kind = (found and found.lastgroup) or ""
        self.at, self.end = found.span(self.kind) if found and self.kind else (len(self.code),) * 2
        self.token = self.code[self.at : self.end]

    def advance(self) -> str:
        token = self.token
        self.seek(self.end)
        return token

    def skip(self, token: str) -> bool:
        return self.token == token and bool(self.advance())

    def descend(self) -> None:
        self.depth += 1
        if self.depth > tree.MOST_NESTED:
            raise tree.PastLimit(f"it nests deeper than {tree.MOST_NESTED} levels")

    def group(self, closer: str, maybe: bool = True, outdent: int = -1) -> Group:
        """The items up to `closer`, which is left as the current token."""
        items: list[Node] = []
        keys = []
        while self.token and not (self.on_new_line and self.indent <= outdent):
            if closer and self.token in ")]}":
                break
            if self.token in _ENDS:
                self.advance()
                continue
            start, key, item = self.at, "", self.expression()
            if closer and isinstance(item, Name | Text) and self.skip(":"):
                key, item = (item.id if isinstance(item, Name) else item.value), self.expression()
            elif (
                closer == ")" and self.indents and isinstance(item, Assign) and isinstance(item.target, Name)
            ):
                key, item = item.target.id, item.value
            elif closer == "}" and isinstance(item, Name):
                key = item.id
            items.append(item)
            keys.append(key)
            if self.at == start:
                self.advance()
        return Group(items, keys, maybe)

    def bracketed(self) -> Group:
        closer = _CLOSERS[self.advance()[-1]]
        inner = self.group(closer, maybe=closer == "}")
        self.advance()
        return inner

    def expression(self) -> Node:
        self.descend()
        at, declared = self.at, self.token in ("const", "let", "var")
        if declared:
            self.advance()
        operands, signs = [self.operand()], set()
        if declared and self.token == ":":
            while self.token not in ("=", ";", "") and not self.on_new_line:
                self.bracketed() if self.token in _CLOSERS else self.advance()
        while self.token not in _ENDS and not (
            self.on_new_line and self.token not in ("+", "?", ":", "||", "&&")
        ):
            sign = self.token
            if sign in ("=", ":=", "+=", "of") or (declared and sign == "in"):
                self.advance()
                target, value = operands.pop(), self.expression()
                value = tree.Each(value) if sign.isalpha() else value
                value = tree.Join([target, value]) if sign == "+=" else value
                operands.append(Assign(target, value, at, declared or self.indents))
            elif sign == "as" and self.advance():
                target = self.operand()
                operands[-1] = Assign(target, operands[-1], at) if self.indents else operands[-1]
            elif (sign == ":" and "?" not in signs) or sign == "do":
                break
            else:
                if (self.kind == "sign" and sign not in _CLOSERS) or sign in ("in", "or", "and"):
                    signs.add(self.advance())
                if sign == ">" and self.on_new_line:  # it closes a <blank>, and the next line is its own
                    break
                operands += [Text("/"), self.operand()] if sign == "/" else [self.operand()]
        self.depth -= 1
        if len(operands) == 1:
            return operands[0]
        if signs and signs <= {"+", "/", "%", "."}:
            return tree.Join(operands)
        return tree.Compare(operands) if "?" not in signs and signs & _COMPARISONS else tree.Either(operands)

    def operand(self) -> Node:
        while self.token in _PASSED_OVER or self.token in ("!", "-", "...", "*", "&"):
            self.advance()
        at, node = self.at, self.primary()
        for _ in range(tree.MOST_NESTED):
            if (
                self.token == "." and self.code[self.end : self.end + 1] in " '\"$"
            ):  # Perl and PHP join with it
                return node
            if self.token in (".", "?.", "::", "->") and self.advance():
                node = tree.Member(node, Text(self.advance()), at) if self.kind == "name" else node
            elif self.on_new_line or isinstance(node, Assign):
                return node
            elif self.token == "(":
                arguments = self.bracketed()
                is_declared = all(
                    isinstance(item, Name | Assign | Group | tree.Either) for item in arguments.items
                )
                if isinstance(node, Name) and is_declared and not self.indents and self.opens_body():
                    return tree.Function(node.id, parameters_of(arguments), self.bracketed(), is_method=True)
                node = tree.Call(node, arguments, at)
            elif self.kind == "quote" and isinstance(node, Name | tree.Member) and not self.at_substitution():
                node = tree.Call(node, self.bare_arguments(), at)
            elif self.token == "[":
                node = tree.Member(node, tree.Each(self.bracketed()), at)
            elif self.token == "=>" and self.advance():
                listed = node if isinstance(node, Group) else group([node])
                body = self.bracketed() if self.token == "{" else tree.Return(self.expression())
                return tree.Function("", parameters_of(listed), body)
            else:
                return node
        raise tree.PastLimit(f"it chains more than {tree.MOST_NESTED} calls")

    def at_substitution(self) -> bool:
        """As in a Dockerfile, where such a line is a shell's."""
        return self.code.startswith("$(", self.end)

    def bare_arguments(self) -> Group:
        """Ruby and Perl call without brackets."""
        items = [self.expression()]
        while self.skip(","):
            items.append(self.expression())
        return group(items)

    def opens_body(self, body: str = "{") -> bool:
        """Steps over a return type."""
        typed = self.token == ":" and re.compile(rf":[\w\s<>\[\]|,.]{{1,200}}(?={body})").match(
            self.code, self.at
        )
        if typed:
            self.seek(typed.end())
        return self.token == body

    def primary(self) -> Node:
        if self.kind == "quote":
            return self.string()
        if self.token in _CLOSERS:
            is_round, inner = self.token == "(", self.bracketed()
            is_plain = is_round and not self.opens_body("=>") and len(inner.items) == 1
            return inner.items[0] if is_plain else inner
        if self.token == "/" and (regex := re.compile(_REGEX).match(self.code, self.at)):
            self.seek(regex.end())
        elif self.kind == "name":
            return self.keyword() or (Text(self.advance()) if self.token.isdigit() else Name(self.advance()))
        return UNKNOWN

    def keyword(self) -> Node | None:
        word, at, indent = self.token, self.at, self.indent
        if word in ("import", "from") and (statement := re.compile(_IMPORT).match(self.code, at)):
            self.seek(statement.end())
            return _imports(statement)
        if word in ("function", "def", "sub", "func", "class") and self.advance():
            self.skip("*")
            name = self.advance() if self.kind == "name" else ""
            if word == "class":
                return Assign(Name(name), Name("this"), at)
            listed = parameters_of(self.bracketed()) if self.token == "(" else []
            if word != "def":
                return tree.Function(name, listed, self.bracketed() if self.opens_body() else UNKNOWN)
            self.descend()
            body, is_method = (
                self.group("", outdent=indent),
                bool(listed) and getattr(listed[0], "id", "") == "self",
            )
            self.depth -= 1
            return tree.Function(name, listed[is_method:], body, is_method)
        if word in ("return", "yield") and self.advance():
            return tree.Return(self.expression())
        if word == "for" and self.advance() and self.token != "(":
            targets = [self.operand()]
            while self.skip(","):
                targets.append(self.operand())
            target = group(targets) if targets[1:] else targets[0]
            return Assign(target, tree.Each(self.operand()), at) if self.skip("in") else UNKNOWN
        if word == "for" or (word in _CONTROL and self.advance()):
            return tree.Compare([self.bracketed()] if self.token == "(" else [])
        return None

    def string(self) -> Node:
        quote = self.token.lstrip("rRbBfFuU")
        prefix = self.token[: -len(quote)].lower()
        opener = "${" if quote == "`" else "{" if "f" in prefix else "#{" if self.indents else ""
        stop = re.escape(quote) + r"|\\[\s\S]|\Z" + (f"|{re.escape(opener)}" if opener else "")
        stops = re.compile(stop + r"|\n" if quote in ("'", '"') else stop)
        parts: list[Node] = []
        start = position = self.end
        while found := stops.search(self.code, position):
            position = found.end()
            if found[0].startswith("\\"):
                continue
            literal = self.code[start : found.start()]
            parts.append(Text(literal if "r" in prefix else tree.unescape(literal)))
            if not opener or found[0] != opener:
                break
            if opener == "{" and self.code.startswith("{", position):
                start, position = position, position + 1
                continue
            self.seek(position)
            parts.append(self.expression())
            start = position = self.end if self.token == "}" else self.at
        if self.code[position - 1 : position] == "\n" and position < len(self.code):
            position -= 1
        self.seek(position)
        return parts[0] if len(parts) == 1 else tree.Join(parts)


def parameters_of(listed: Group) -> list[Node]:
    return [Name(key) if key else item for key, item in zip(listed.keys, listed.items, strict=True)]


def _imports(statement: re.Match[str]) -> Node:
    at, source = statement.start(), statement["module"] or statement["package"]
    listed = statement["names"] or statement["plain"]
    bindings: list[Node] = []
    for entry in re.finditer(r"([\w$.*]+)(?:\s+as\s+([\w$]+))?", listed):
        is_member = statement["package"] or 0 <= listed.find("{") < entry.start()
        module = tree.Import(source or (entry[1] if entry[2] else entry[1].partition(".")[0]), at)
        value = tree.Member(module, Text(entry[1]), at) if is_member and entry[1] != "*" else module
        bindings.append(Assign(Name(entry[2] or entry[1].partition(".")[0]), value, at))
    return group(bindings)
