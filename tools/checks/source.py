"""One parsed source file, and the little that can be told about its names without running it."""

import ast
import builtins
import io
import tokenize
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Source:
    def __init__(self, text: str) -> None:
        self.tree = ast.parse(text)
        self.nodes = list(ast.walk(self.tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.imported = dict(pair for node in self.nodes for pair in imports_of(node))
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        self.comments = [token for token in tokens if token.type == tokenize.COMMENT]
        self._bound: dict[ast.AST, set[str]] = {}
        for node in self.nodes:
            if name := _name_bound_by(node):
                self._bound.setdefault(self.scope_of(node), set()).add(name)

    def scope_of(self, node: ast.AST) -> ast.AST:
        """The function, class or module whose body holds `node`."""
        node = self.parent[node]
        while not isinstance(node, Function | ast.ClassDef | ast.Module):
            node = self.parent[node]
        return node

    def owner_of(self, name: ast.Name) -> ast.AST | None:
        """The scope that binds the name; None for what is imported or built in."""
        scope = self.scope_of(name)
        while name.id not in self._bound.get(scope, ()):
            if scope is self.tree:
                return None
            scope = self.scope_of(scope)
            while isinstance(scope, ast.ClassDef):  # A method does not see its class's names.
                scope = self.scope_of(scope)
        return scope

    def dotted(self, node: ast.AST) -> str:
        """`np.sin` is `numpy.sin` and `sum` is `builtins.sum`; the file's own names are ''."""
        if isinstance(node, ast.Attribute):
            stem = self.dotted(node.value)
            return stem and f"{stem}.{node.attr}"
        if isinstance(node, ast.Name) and self.owner_of(node) is None:
            built_in = f"builtins.{node.id}" if hasattr(builtins, node.id) else ""
            return self.imported.get(node.id, built_in)
        return ""

    def called(self, node: ast.AST) -> str:
        """A call's dotted function, or else `.method`; '' for anything else."""
        if not isinstance(node, ast.Call):
            return ""
        method = f".{node.func.attr}" if isinstance(node.func, ast.Attribute) else ""
        return self.dotted(node.func) or method


def imports_of(node: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that an import binds, each with what it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (top, top)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return name
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.ExceptHandler(name=caught) | ast.MatchAs(name=caught):
            return caught
    return None
