"""Cut the target's code down to what one function needs, so that a stranger has less to read and none of it writes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from ..core.roledata import COLLECTION

SOURCES = COLLECTION / "plugins/module_utils"


@dataclass(frozen=True)
class SourceFile:
    """`imported` has the module and the name behind each relative import; the name is None for a whole module."""

    lines: list[str]
    tree: ast.Module
    definitions: dict[str, ast.stmt]
    imported: dict[str, tuple[str, str | None]]


@cache
def _parsed(module: str) -> SourceFile:
    text = (SOURCES / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
    tree = ast.parse(text)
    imported: dict[str, tuple[str, str | None]] = {}
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and node.level:
            origin = [*module.split(".")[: -node.level], *(node.module.split(".") if node.module else ())]
            for alias in node.names:
                whole = SOURCES.joinpath(*origin).is_dir()
                place = (".".join([*origin, alias.name]), None) if whole else (".".join(origin), alias.name)
                imported[alias.asname or alias.name] = place
    definitions = {name: node for node in tree.body for name in _defined(node)}
    return SourceFile(text.splitlines(), tree, definitions, imported)


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return [node.name]
    if isinstance(node, ast.If):  # the only conditions at this level guard imports for type checkers
        return [it.asname or it.name for it in ast.walk(node) if isinstance(it, ast.alias)]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [it.id for target in targets for it in ast.walk(target) if isinstance(it, ast.Name)]


def _methods(node: ast.stmt) -> list[ast.FunctionDef]:
    """Those that run only if something names them."""
    body = node.body if isinstance(node, ast.ClassDef) else []
    return [it for it in body if isinstance(it, ast.FunctionDef) and not it.name.startswith("__")]


@dataclass
class Reachable:
    """The names that are used in each module. A method counts as used once any attribute has its name."""

    names: dict[str, set[str]] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    waiting: list[tuple[str, ast.FunctionDef]] = field(default_factory=list)

    @classmethod
    def starting_at(cls, module: str, name: str) -> Reachable:
        found = cls()
        found._use(module, name)
        while due := [it for it in found.waiting if it[1].name in found.attributes]:
            found.waiting = [it for it in found.waiting if it not in due]
            for owner, method in due:
                found._follow(owner, method, [])
        return found

    def _use(self, module: str, name: str) -> None:
        used, source = self.names.setdefault(module, set()), _parsed(module)
        if name in used:
            return
        used.add(name)
        if node := source.definitions.get(name):
            self.waiting += [(module, method) for method in _methods(node)]
            self._follow(module, node, _methods(node))
        elif name in source.imported:
            origin, member = source.imported[name]
            self._use(origin, member or "")

    def _follow(self, module: str, node: ast.AST, skipped: list[ast.FunctionDef]) -> None:
        if isinstance(node, ast.Name):
            self._use(module, node.id)
        elif isinstance(node, ast.Attribute):
            origin, member = _parsed(module).imported.get(getattr(node.value, "id", ""), ("", ""))
            if member is None:
                self._use(origin, node.attr)
            self.attributes.add(node.attr)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "cast":
            self._follow(module, ast.parse(ast.unparse(node.args[0]).strip("'")), [])  # the type may be in quotes
        for child in ast.iter_child_nodes(node):
            if child not in skipped:
                self._follow(module, child, [])

    def source(self, module: str) -> str:
        """The module's own lines, comments included, less what is not used."""
        source, used = _parsed(module), self.names[module]
        lines: dict[int, str] = dict(enumerate(source.lines, 1))
        for node, replacement in self._edits(source, used):
            first = min([node.lineno, *(it.lineno for it in getattr(node, "decorator_list", ()))])
            while not replacement and lines.get(first - 1, "x").lstrip().startswith("#"):
                first -= 1
            while not replacement and not isinstance(node, (ast.Import, ast.ImportFrom)) and lines.get(first - 1) == "":
                first -= 1
            for number in range(first, (node.end_lineno or first) + 1):
                lines.pop(number, None)
            if replacement:
                lines[first] = replacement
        return "\n".join(lines[number] for number in sorted(lines)).strip() + "\n"

    def _edits(self, source: SourceFile, used: set[str]) -> Iterator[tuple[ast.stmt, str]]:
        """Each statement to take out, and what comes in its place."""
        for node in source.tree.body:
            if isinstance(node, (ast.Import, ast.ImportFrom)) and getattr(node, "module", "") != "__future__":
                kept = [it for it in node.names if (it.asname or it.name.partition(".")[0]) in used]
                if kept != node.names:
                    yield node, ast.unparse(type(node)(**{**vars(node), "names": kept})) if kept else ""
            elif _defined(node) and used.isdisjoint(_defined(node)):
                yield node, ""
            elif isinstance(node, ast.ClassDef):
                unused = [it for it in _methods(node) if it.name not in self.attributes]
                yield from ((it, "    pass" if node.body == unused and it is unused[0] else "") for it in unused)
