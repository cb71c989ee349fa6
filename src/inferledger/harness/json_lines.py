"""JSON in which every value knows its line, which no JSON library reports.

Keys are case-folded. Slips that leave no doubt about a value (text around the document, a
trailing comma, a comment, NaN, ``np.float64(1.5)``) are read past and reported.
"""

import json
import re

import msgspec

from inferledger import limits
from inferledger.harness.records import Problem, Reading, to_number
from inferledger.harness.text import decode

_SPACE = re.compile(r"(?:\s+|(//[^\n]*))*+")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_WORD = re.compile(r"[-+\w.()]+")
_STANDARD_WORD = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
# Most members are a plain string or number on the key's own line, and one match reads them.
_PLAIN_MEMBER = re.compile(r'"([^"\\\n]*+)" *+: *+(?:"([^"\\\n]*+)"|((?:0|[1-9][0-9]*+)(?:\.[0-9]++)?)(?=[,\s}]))')
_TOLERATED_WORD = re.compile(r"[-+]?(?:nan(?:\(ind\))?|inf(?:inity)?)|true|false|null|none", re.IGNORECASE)
_DOCUMENT_START = re.compile(r"^[ \t]*(?=[{\[])", re.MULTILINE)
_MOST_FALSE_STARTS = 100


class Node(msgspec.Struct, frozen=True):
    """A scalar's text (None for null), an object's members or an array's items."""

    content: "str | dict[str, Node] | list[Node] | None"
    key: str
    line: int
    line_end: int

    @property
    def members(self) -> dict[str, "Node"]:
        return self.content if isinstance(self.content, dict) else {}

    @property
    def items(self) -> list["Node"]:
        return self.content if isinstance(self.content, list) else []

    def reading(self, key: str | None = None) -> Reading | None:
        """The value, with an object or array as compact JSON. None for null."""
        if self.content is None:
            return None
        line_end = self.line_end if self.line_end != self.line else None
        if isinstance(self.content, str):
            return Reading(key or self.key, self.content, self.line, to_number(self.content), line_end)
        text = json.dumps(self._plain(), separators=(",", ":"), ensure_ascii=False)
        return Reading(key or self.key, text, self.line, None, line_end)

    def readings(self) -> dict[str, Reading]:
        """An object's members."""
        return {name: reading for name, node in self.members.items() if (reading := node.reading())}

    def scalars(self, path: str = "") -> dict[str, Reading]:
        """Every scalar in this object and the objects within it, by dotted name."""
        found: dict[str, Reading] = {}
        for name, node in self.members.items():
            if isinstance(node.content, dict):
                found |= {f"{name}.{inner}": value for inner, value in node.scalars(f"{path}{node.key}.").items()}
            elif isinstance(node.content, str) and (reading := node.reading(path + node.key)):
                found[name] = reading
        return found

    def _plain(self) -> object:
        if isinstance(self.content, dict):
            return {node.key: node._plain() for node in self.content.values()}
        return [node._plain() for node in self.content] if isinstance(self.content, list) else self.content


class _UnreadableError(Exception):
    def __init__(self, message: str, line: int, code: str = "json_invalid") -> None:
        self.problem = Problem(code, message, line)


def read_json(data: bytes) -> tuple[Node | None, list[Problem]]:
    """The object, or array of objects, that the bytes hold."""
    if len(data) > limits.MAX_SMALL_FILE_BYTES:
        return None, [Problem("limit_exceeded", f"the JSON is larger than {limits.MAX_SMALL_FILE_BYTES:,} bytes")]
    text = decode(data)
    failure = Problem("json_invalid", "the file holds no JSON object", 1)
    for _, start in zip(range(_MOST_FALSE_STARTS), _DOCUMENT_START.finditer(text), strict=False):
        reader = _Reader(text, start.end())
        first_line = reader.line
        try:
            node = reader.value("", 0)
        except _UnreadableError as error:
            failure = error.problem
            if failure.line == first_line and failure.code == "json_invalid":
                continue  # Perhaps console text, such as "[INFO] ...".
            break
        if all(isinstance(item.content, dict) for item in node.items):
            if text[: start.start()].strip():
                reader.slip("text stands before the JSON", 1)
            if reader.peek() in ("{", "}", '"', ","):
                return None, [Problem("json_invalid", "more JSON follows the end of the document", reader.line)]
            if reader.peek():
                reader.slip("text follows the JSON", reader.line)
            return node, reader.problems
        if node.line_end != first_line:
            break
    return None, [failure]


class _Reader:
    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position
        self.line = text.count("\n", 0, position) + 1
        self.problems: list[Problem] = []
        self.values = 0

    def slip(self, what: str, line: int) -> None:
        self.problems.append(Problem("json_irregular", f"not valid JSON, but readable: {what}", line))

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.line += self.text.count("\n", self.position, match.end())
            self.position = match.end()
        return match

    def peek(self) -> str:
        if (next_character := self.text[self.position : self.position + 1]) in '",{}':
            return next_character
        if (space := self.take(_SPACE)) and space[1]:
            self.slip("a comment", self.line)
        return self.text[self.position : self.position + 1]

    def unexpected(self, wanted: str) -> _UnreadableError:
        found = self.text[self.position : self.position + 20].partition("\n")[0]
        return _UnreadableError(
            f"not valid JSON: expected {wanted}, found {repr(found) if found else 'the end of the file'}", self.line
        )

    def value(self, key: str, depth: int) -> Node:
        first, line = self.peek(), self.line
        self.values += 1
        if depth > limits.MAX_JSON_DEPTH or self.values > limits.MAX_JSON_VALUES:
            message = f"the JSON is over {limits.MAX_JSON_DEPTH} deep or has over {limits.MAX_JSON_VALUES:,} values"
            raise _UnreadableError(message, line, "limit_exceeded")
        content: str | dict[str, Node] | list[Node] | None
        if first == "{":
            content = self.object(depth)
        elif first == "[":
            content = []
            while self.has_more("]", is_first=not content):
                content.append(self.value(key, depth + 1))
        else:
            content = self.string() if first == '"' else self.word()
        return Node(content, key, line, self.line)

    def has_more(self, closer: str, *, is_first: bool) -> bool:
        """Step over the opening bracket or a comma, and over the closing bracket if it is next."""
        if is_first or self.peek() == ",":
            self.position += 1
            if self.peek() != closer:
                return True
            if not is_first:
                self.slip("a trailing comma", self.line)
        elif self.peek() != closer:
            raise self.unexpected(f"a comma or {closer}")
        self.position += 1
        return False

    def object(self, depth: int) -> dict[str, Node]:
        members: dict[str, Node] = {}
        while self.has_more("}", is_first=not members):
            node = self.member(depth + 1)
            key, name = node.key, node.key.lower()
            earlier = members.get(name)
            if earlier and isinstance(node.content, str) and earlier.content != node.content:
                message = f"{key} also stands on line {earlier.line} with another value; this later one is used"
                self.problems.append(Problem("value_repeated", message, node.line, name))
            members[name] = node
        return members

    def member(self, depth: int) -> Node:
        if (plain := _PLAIN_MEMBER.match(self.text, self.position)) and self.values < limits.MAX_JSON_VALUES:
            self.position, self.values = plain.end(), self.values + 1
            return Node((plain[2] or plain[3] or "").strip(), plain[1].strip(), self.line, self.line)
        key = self.string()
        if self.peek() != ":":
            raise self.unexpected("a colon")
        self.position += 1
        return self.value(key, depth)

    def string(self) -> str:
        line = self.line
        if not (match := self.take(_STRING)):
            raise self.unexpected("a string in double quotes")
        if "\\" not in match[0]:
            return match[0][1:-1].strip()
        try:
            text: str = json.loads(match[0], strict=False)
        except ValueError:
            raise _UnreadableError("not valid JSON: a backslash in a string is not escaped", line) from None
        return text.replace("\0", "").encode(errors="replace").decode().strip()

    def word(self) -> str | None:
        match = _WORD.match(self.text, self.position)
        word = match[0] if match else ""
        if not _STANDARD_WORD.fullmatch(word):
            if not _TOLERATED_WORD.fullmatch(word) and to_number(word) is None:
                raise self.unexpected("a value")
            self.slip(word, self.line)
        self.position += len(word)
        return None if word.lower() in ("null", "none") else word
