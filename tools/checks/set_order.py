"""Finds places where the order of a set could show.

A value counts as a set if this file makes or annotates it as one. Sets that arrive unannotated
from another file are not seen; the tests that vary the hash seed cover those.
"""

import ast
import re
from collections.abc import Iterator

from checks.source import Source

_SET_ANNOTATION = re.compile(r"(\w+\.)*(set|frozenset|Set|AbstractSet|MutableSet)\b")
_MAKERS = ("builtins.set", "builtins.frozenset")
_SET_METHODS = (".union", ".intersection", ".difference", ".symmetric_difference")
_SET_OPERATORS = ast.BitOr | ast.BitAnd | ast.BitXor | ast.Sub
_RANKERS = ("builtins.sorted", "builtins.min", "builtins.max")
_BLIND_TO_ORDER = (*_MAKERS, *_RANKERS, "builtins.any", "builtins.all", "math.fsum")
_KEEPERS_OF_ORDER = (
    *(f"builtins.{name}" for name in ("list", "tuple", "enumerate", "iter", "zip", "map")),
    *("builtins.filter", "builtins.dict.fromkeys", "collections.deque", "itertools.chain"),
    *("itertools.combinations", "itertools.islice", "numpy.fromiter", ".extend", ".join"),
)


class _Sets:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._known: set[object] = set()
        for node in source.nodes:
            self._learn(node)

    def _key(self, node: ast.AST) -> object:
        """Variables are told apart by scope; attributes and functions by name alone."""
        if isinstance(node, ast.Name):
            owner = self._source.owner_of(node)
            return node.id if isinstance(owner, ast.ClassDef) else (owner, node.id)
        return node.attr if isinstance(node, ast.Attribute) else node

    def _learn(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._learn_assignment(target, value)
            case ast.AnnAssign(target=target, annotation=annotation) if _says_set(annotation):
                self._known.add(self._key(target))
            case ast.arg(arg=name, annotation=annotation) if _says_set(annotation):
                self._known.add((self._source.scope_of(node), name))
            case ast.FunctionDef(name=name, returns=returns) if _says_set(returns):
                self._known.add(f"{name}()")

    def _learn_assignment(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._learn_assignment(*pair)
        elif self.holds(value):
            self._known.add(self._key(target))

    def holds(self, node: ast.AST) -> bool:
        match node:
            case ast.Set() | ast.SetComp():
                return True
            case ast.BinOp(left=left, op=operator, right=right):
                return isinstance(operator, _SET_OPERATORS) and any(
                    self.holds(side) or self._source.called(side) == ".keys"
                    for side in (left, right)
                )
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if self.holds(owner):
                return f".{name}" in (*_SET_METHODS, ".copy")
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                return self._source.called(node) in _MAKERS or f"{name}()" in self._known
        return self._key(node) in self._known


def _says_set(annotation: ast.expr | None) -> bool:
    return bool(annotation and _SET_ANNOTATION.match(ast.unparse(annotation).strip("'")))


def ordered_uses_of_sets(source: Source) -> Iterator[ast.expr]:
    sets = _Sets(source)
    for node in source.nodes:
        yield from filter(sets.holds, _taken_in_order(source, node))


def _taken_in_order(source: Source, node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For(iter=values) | ast.YieldFrom(value=values):
            return [values]
        case ast.Assign(targets=[ast.Tuple(elts=[_, _, *_])], value=values):
            return [values]
        case ast.Starred(value=values) if not isinstance(source.parent[node], ast.Set):
            return [values]
        case ast.ListComp() | ast.DictComp() | ast.GeneratorExp():
            blind = _is_blind_to_order(source, source.parent[node])
            return [] if blind else [loop.iter for loop in node.generators]
        case ast.Call(func=ast.Attribute(value=values, attr="pop"), args=[]):
            return [values]
        case ast.Call(args=arguments) if source.called(node) in (*_KEEPERS_OF_ORDER, *_RANKERS):
            return [] if _is_blind_to_order(source, node) else arguments
    return []


def _is_blind_to_order(source: Source, node: ast.AST) -> bool:
    """With a `key`, ties keep the order in which they came."""
    keyed = isinstance(node, ast.Call) and any(word.arg == "key" for word in node.keywords)
    return source.called(node) in _BLIND_TO_ORDER and not keyed
