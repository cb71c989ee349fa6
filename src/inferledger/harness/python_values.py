"""The values that a Python file sets, worked out from its syntax tree. Nothing is run or imported.

Literals, names, dicts, classes with one parent and arithmetic are followed. Any other value is unknown. A file that
could change a dict or a class in some other way is refused, since any of its values might then be wrong.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from inferledger import limits
from inferledger.harness.json_lines import storable
from inferledger.harness.records import Problem
from inferledger.harness.settings import Setting, as_list

_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


class Class(NamedTuple):
    name: Setting
    members: "Names"
    """With the inherited ones."""
    decorators: list[str]
    """Each as its words, such as ``register custom k_99``."""
    root: str | None
    """The name of its first ancestor, which is in no file that was read. None if the ancestry is not followed."""


class Module(NamedTuple):
    members: "Names"
    classes: list[Class]
    """All that the file itself defines, even where a later one takes the same name."""


class _Function:
    """One that the file defines. Calling it could change anything."""


Value = Setting | Class | Module | _Function | dict[str, "Value"]
Names = dict[str, Value]
Importer = Callable[[str], Module | None]
"""Takes a module's name as it is written, with any leading dots."""


class RefusedError(Exception):
    def __init__(self, code: str, message: str, line: int | None) -> None:
        self.problem = Problem(code, message, line)


def syntax_tree(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError) as error:
        line = min(getattr(error, "lineno", None) or 1, text.count("\n") + 1)
        raise RefusedError("configuration_unreadable", f"not valid Python: {error.args[0]}", line) from error
    except (RecursionError, MemoryError) as error:
        raise RefusedError("limit_exceeded", "the Python is nested too deeply to be parsed", None) from error


def read_module(tree: ast.Module, text: str, path: str, importer: Importer, merged: Collection[str]) -> Module:
    """``merged`` names the dicts that a class adds to its parent's, where it would otherwise replace them."""
    reader = _Reader(text, path, importer, merged)
    for statement in tree.body:
        reader.follow(statement, reader.module.members)
    return reader.module


def flattened(members: Names) -> dict[str, Setting]:
    """Every value in a dict and the dicts within it, by dotted name."""
    settings: dict[str, Setting] = {}
    sections, visited = [("", members, 0)], 0
    for section, entries, depth in sections:
        visited += len(entries)
        if visited > limits.MAX_CONFIGURATION_VALUES or depth > limits.MAX_CONFIGURATION_DEPTH:
            raise RefusedError("limit_exceeded", "a dict holds itself, or repeats others past the limits", None)
        for name, value in entries.items():
            if isinstance(value, Setting):
                settings[section + name.lower()] = value
            elif isinstance(value, dict):
                sections.append((f"{section}{name.lower()}.", value, depth + 1))
    return settings


class _Reader:
    def __init__(self, text: str, path: str, importer: Importer, merged: Collection[str]) -> None:
        self.module = Module({}, [])
        self._path, self._importer, self._merged = path, importer, merged
        self._lines = text.encode().splitlines(keepends=True)
        # Python also ends a line at a bare CR. Git doesn't.
        self._git_lines = [0, *accumulate((line.endswith(b"\n") for line in self._lines), initial=1)]
        self._values_made = 0

    def follow(self, statement: ast.stmt, scope: Names) -> None:
        match statement:
            case ast.Assign(targets=targets, value=value):
                assigned = self._value(value, targets[0], scope, 0)
                for target in targets:
                    self._assign(target, assigned, scope)
            case ast.ClassDef() if scope is self.module.members:
                self._define_class(statement)
            case ast.Pass() | ast.AnnAssign(value=None):
                pass
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self._value(value, target, scope, 0), scope)
            case ast.Expr(value=value):
                self._value(value, value, scope, 0)
            case ast.ImportFrom():
                self._import_from(statement, scope)
            case ast.Import():
                pass
            case ast.FunctionDef(name=name):
                scope[name] = _Function()
            case _:
                self._skip(statement, scope)

    def _assign(self, target: ast.expr, value: Value, scope: Names) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
            return
        if isinstance(target, ast.Subscript):
            holder, key = self._value(target.value, target, scope, 0), self._key(target.slice, scope)
            if isinstance(holder, dict) and key is not None:
                holder[key] = value
                return
        self._skip(target, scope)

    def _import_from(self, statement: ast.ImportFrom, scope: Names) -> None:
        module = self._importer("." * statement.level + (statement.module or ""))
        members = module.members if module else {}
        for alias in statement.names:
            if alias.name == "*":
                self._count(len(members), statement)
                scope |= members
            elif alias.name in members:
                scope[alias.asname or alias.name] = members[alias.name]
            else:
                scope.pop(alias.asname or alias.name, None)

    def _define_class(self, definition: ast.ClassDef) -> None:
        scope = self.module.members
        own: Names = {}
        for statement in definition.body:
            self.follow(statement, own)
        inherited, root = self._ancestry(definition)
        members = inherited | own
        for name in self._merged:
            if isinstance(above := inherited.get(name), dict) and isinstance(added := own.get(name), dict):
                members[name] = above | added
                self._count(len(above), definition)
        self._count(len(members), definition)
        line = self._git_lines[definition.lineno]
        title = Setting(definition.name, definition.name, "class", self._path, line, line)
        decorators = [self._words(decorator, scope) for decorator in definition.decorator_list]
        scope[definition.name] = defined = Class(title, members, decorators, root)
        self.module.classes.append(defined)

    def _ancestry(self, definition: ast.ClassDef) -> tuple[Names, str | None]:
        if len(definition.bases) != 1:
            return {}, None
        base = definition.bases[0]
        parent = self._value(base, base, self.module.members, 0)
        if isinstance(parent, Class):
            return parent.members, parent.root
        return {}, base.id if isinstance(base, ast.Name) else None

    def _value(self, node: ast.expr, key: ast.expr, scope: Names, depth: int) -> Value:
        """``key`` is what the value is assigned to. A value that is only passed on keeps the place that set it."""
        self._count(1, node, depth)
        match node:
            case ast.Constant(value=bool() | int() | float() | str() as literal):
                return self._setting(literal, node, key)
            case ast.Name(id=name) if name in scope or name in self.module.members:
                return scope[name] if name in scope else self.module.members[name]
            case ast.Attribute(value=owner, attr=name):
                holder = self._value(owner, key, scope, depth + 1)
                if isinstance(holder, Class | Module):
                    return holder.members[name] if name in holder.members else self._setting(None, node, key)
                # A constant of a module that is not read, such as Precision.FP16, stands for its own name.
                return self._setting(name, node, key)
            case ast.Dict():
                return self._dict(node, key, scope, depth + 1)
            case ast.BinOp():
                return self._operation(node, key, scope, depth + 1)
            case ast.Call():
                return self._call(node, key, scope, depth + 1)
            case ast.Subscript(value=owner, slice=index):
                holder, entry = self._value(owner, key, scope, depth + 1), self._key(index, scope)
                if isinstance(holder, dict) and entry in holder:
                    return holder[entry]
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                items = [self._value(element, key, scope, depth + 1) for element in elements]
                scalars = [item for item in items if isinstance(item, Setting)]
                if len(scalars) == len(items):
                    self._count(sum(len(str(item.value)) for item in scalars) // 16, node)
                    return self._setting(as_list(scalars), node, key)
                self._skip(node, scope)
            case ast.Name() | ast.Constant():
                pass
            case _:
                self._skip(node, scope)
        return self._setting(None, node, key)

    def _dict(self, node: ast.Dict, key: ast.expr, scope: Names, depth: int) -> Value:
        entries: Names = {}
        for label, item in zip(node.keys, node.values, strict=True):
            value = self._value(item, label or key, scope, depth)
            if label is None and isinstance(value, dict):
                self._count(len(value), item)
                entries |= value
            elif label is not None and (name := self._key(label, scope)) is not None:
                entries[name] = value
            else:
                return self._setting(None, node, key)
        return entries

    def _operation(self, node: ast.BinOp, key: ast.expr, scope: Names, depth: int) -> Value:
        left, right = (self._value(side, key, scope, depth) for side in (node.left, node.right))
        if isinstance(node.op, ast.BitOr) and isinstance(left, dict) and isinstance(right, dict):
            self._count(len(left) + len(right), node)
            return left | right
        first, second = (side.value if isinstance(side, Setting) else None for side in (left, right))
        if isinstance(node.op, ast.Div) and isinstance(second, str):  # A path below some folder.
            return right
        calculate = _ARITHMETIC.get(type(node.op))
        is_arithmetic = isinstance(first, int | float) and isinstance(second, int | float)
        if calculate is None or not is_arithmetic or (second == 0 and isinstance(node.op, ast.Div | ast.FloorDiv)):
            return self._setting(None, node, key)
        result = calculate(first, second)
        if not abs(result) < limits.MAX_CONFIGURATION_NUMBER:
            raise self._refusal("limit_exceeded", f"the arithmetic goes past {limits.MAX_CONFIGURATION_NUMBER:,}", node)
        return self._setting(result, node, key)

    def _call(self, node: ast.Call, key: ast.expr, scope: Names, depth: int) -> Value:
        function = _last_name(node.func)
        # The object of a method counts as its first argument.
        receiver = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        operands = [self._value(each, key, scope, depth) for each in (receiver, *node.args)]
        dicts = [each for each in operands if isinstance(each, dict)]
        if not node.keywords and not isinstance(operands[0], _Function):
            match function, dicts, operands:
                case "import_module", [], [_, Setting(value=str() as name)]:
                    return self._importer(name) or self._setting(None, node, key)
                case "deepcopy", [original], _:
                    return self._deep_copy(original, node, depth)
                case "copy" | "dict", [original], _:
                    self._count(len(original), node)
                    return dict(original)
                case "update", [changed, changes], [_, _]:
                    self._count(len(changes), node)
                    changed |= changes
                    return self._setting(None, node, key)
        operands += [self._value(keyword.value, key, scope, depth) for keyword in node.keywords]
        if not all(isinstance(each, Setting) for each in operands):
            raise self._not_followed(node)
        return self._setting(None, node, key)

    def _deep_copy(self, original: Names, node: ast.expr, depth: int) -> Names:
        self._count(len(original), node, depth)
        return {
            name: self._deep_copy(value, node, depth + 1) if isinstance(value, dict) else value
            for name, value in original.items()
        }

    def _key(self, node: ast.expr, scope: Names) -> str | None:
        if isinstance(node, ast.Attribute):
            return node.attr
        if isinstance(node, ast.Call):
            return self._words(node, scope)
        named = self._lookup(node.id, scope) if isinstance(node, ast.Name) else None
        literal = node.value if isinstance(node, ast.Constant) else named.value if isinstance(named, Setting) else None
        return storable(str(literal)) if isinstance(literal, str | int) else None

    def _words(self, node: ast.expr, scope: Names) -> str:
        """The names and literals of a call, such as ``workloadsetting custom accuracytarget 0.99 maxp``."""
        words, parts = [], [node]
        for part in parts:
            if isinstance(part, ast.Call):
                parts += [part.func, *part.args, *(keyword.value for keyword in part.keywords)]
            else:
                words.append(self._key(part, scope) or _last_name(part) or self._spelling(part))
        return " ".join(words).lower()

    def _skip(self, node: ast.stmt | ast.expr, scope: Names) -> None:
        """For code that is not followed. The names that it may set become unknown."""
        for name in _names_in(node):
            self._count(1, name)
            if not isinstance(self._lookup(name.id, scope), Setting | None):
                raise self._not_followed(name)
            if not isinstance(name.ctx, ast.Load):
                scope[name.id] = self._setting(None, name, name)

    def _lookup(self, name: str, scope: Names) -> Value | None:
        return scope.get(name, self.module.members.get(name))

    def _setting(self, value: str | float | bool | None, node: ast.expr, key: ast.expr) -> Setting:
        text = self._spelling(node)
        if isinstance(value, str):
            value = value if value.isprintable() else storable(value)
            text = value if isinstance(node, ast.Constant) and value in text else text
        elif value is not None and not abs(value) < limits.MAX_CONFIGURATION_NUMBER:
            value = None
        first, last = self._git_lines[min(key.lineno, node.lineno)], self._git_lines[node.end_lineno or node.lineno]
        label = _last_name(key) or ""
        is_spelled_so = label in self._spelling(key)  # A quoted key may have escapes.
        return Setting(value, text, label if is_spelled_so else "", self._path, first, last)

    def _spelling(self, node: ast.expr) -> str:
        """Its first line, which is enough to find it by."""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        spelling = self._lines[node.lineno - 1][node.col_offset : end][: limits.MAX_VALUE_CHARACTERS]
        return spelling.decode(errors="ignore").strip()

    def _count(self, values: int, node: ast.stmt | ast.expr, depth: int = 0) -> None:
        self._values_made += values
        if depth > limits.MAX_CONFIGURATION_DEPTH:
            raise self._refusal("limit_exceeded", f"a value is over {limits.MAX_CONFIGURATION_DEPTH} levels deep", node)
        if self._values_made > limits.MAX_CONFIGURATION_VALUES:
            raise self._refusal(
                "limit_exceeded", f"the file makes over {limits.MAX_CONFIGURATION_VALUES:,} values", node
            )

    def _not_followed(self, node: ast.expr) -> RefusedError:
        return self._refusal(
            "configuration_unreadable", "the line may change settings in a way that is not followed", node
        )

    def _refusal(self, code: str, message: str, node: ast.stmt | ast.expr) -> RefusedError:
        return RefusedError(code, message, self._git_lines[node.lineno])


def _last_name(node: ast.expr) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Constant(value=str() as text) if text.isprintable():
            return text
        case ast.Subscript(slice=index):
            return _last_name(index)
    return None


def _names_in(node: ast.AST) -> Iterator[ast.Name]:
    return (each for each in ast.walk(node) if isinstance(each, ast.Name))
