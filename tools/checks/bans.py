"""What simulation code may not do, because the result differs between runs or machines."""

import ast
import enum
from collections.abc import Iterator
from typing import cast

from checks.set_order import ordered_uses_of_sets
from checks.source import Function, Source, imports_of


class Ban(enum.Enum):
    """Each value is the advice given with a finding."""

    MATHS = "differs between CPUs or versions; use core/maths.py, math.fsum or plain products"
    ORDER = "breaks ties differently between CPUs; use argsort with kind='stable'"
    FASTMATH = "lets the compiler reorder arithmetic"
    CLOCK = "reads the wall clock or the time zone; time comes from the frame count"
    RANDOM = "is not keyed by the seed; use core/draws.py"
    IDENTITY = "differs between processes; use a name, a serial or draws.key_of"
    SET_ORDER = "is a set, taken in its order; sort it, or use a dict"
    GLOBAL_STATE = "is shared by every world in the process; keep state in a system"
    PICKLE = "runs code when it loads; use core/codec.py"


Offence = tuple[ast.expr | ast.stmt | ast.keyword, Ban]

_EXACT_IN_MATH = """ceil comb copysign degrees e fabs factorial floor fmod frexp fsum gcd inf
    isclose isfinite isinf isnan isqrt lcm ldexp modf nan nextafter pi radians sqrt tau trunc"""
_INEXACT_IN_NUMPY = """acos acosh angle arccos arccosh arcsin arcsinh arctan arctan2 arctanh asin
    asinh atan atan2 atanh average cbrt convolve corrcoef correlate cos cosh cov dot einsum exp exp2
    expm1 fft float_power geomspace hypot inner linalg log log10 log1p log2 logaddexp logspace
    matmul mean nanmean nanstd nansum nanvar polyfit pow power sin sinc sinh std tan tanh tensordot
    var vdot vecdot"""
_BANNED_NAMES = {
    ban: names.split()
    for ban, names in {
        Ban.MATHS: "builtins.pow cmath operator.pow operator.matmul statistics "
        + " ".join(f"numpy.{name}" for name in _INEXACT_IN_NUMPY.split()),
        Ban.ORDER: "numpy.argpartition numpy.partition",
        Ban.CLOCK: "time datetime.date.today datetime.datetime.now datetime.datetime.today "
        "datetime.datetime.utcnow datetime.datetime.fromtimestamp vw_runtime.core.statistics.now",
        Ban.RANDOM: "numpy.random os.urandom random secrets uuid",
        Ban.IDENTITY: "builtins.hash builtins.id",
        Ban.PICKLE: "cloudpickle dill marshal pickle shelve",
    }.items()
}
_BANNED_METHODS = {
    **dict.fromkeys((".dot", ".mean", ".std", ".var"), Ban.MATHS),
    **dict.fromkeys((".astimezone", ".timestamp"), Ban.CLOCK),
    ".argpartition": Ban.ORDER,
}
_BANNED_OPTIONS = {"fastmath": Ban.FASTMATH, "parallel": Ban.FASTMATH, "allow_pickle": Ban.PICKLE}
_WHOLE_CALLS = [f"builtins.{name}" for name in ("all", "any", "bool", "int", "len")]
_MUTATORS = """add append appendleft clear discard extend fill insert pop popitem popleft remove
    reverse setdefault sort update"""


def offences(source: Source) -> Iterator[Offence]:
    for node in source.nodes:
        if isinstance(node, ast.expr | ast.stmt | ast.keyword) and (ban := _judge(source, node)):
            yield node, ban
    for values in ordered_uses_of_sets(source):
        yield values, Ban.SET_ORDER


def _judge(source: Source, node: ast.AST) -> Ban | None:
    if _changes_global_state(source, node):
        return Ban.GLOBAL_STATE
    match node:
        case ast.ImportFrom(names=[ast.alias(name="*")]):
            return _ban_on_name(dict(imports_of(node))["*"])
        case ast.Name() | ast.Attribute() if not isinstance(source.parent[node], ast.Attribute):
            return _ban_on_name(source.dotted(node))
        case ast.BinOp(op=ast.Pow()):
            return None if _is_whole(source, node) else Ban.MATHS
        case ast.BinOp(op=ast.MatMult()) | ast.AugAssign(op=ast.Pow() | ast.MatMult()):
            return Ban.MATHS
        case ast.keyword(arg=str(option), value=value) if ast.unparse(value) != "False":
            return _BANNED_OPTIONS.get(option)
        case ast.Call():
            return _ban_on_call(source, node)
    return None


def _ban_on_name(dotted: str) -> Ban | None:
    module, _, name = dotted.partition(".")
    if module == "math" and name not in _EXACT_IN_MATH.split():
        return Ban.MATHS
    for ban, names in _BANNED_NAMES.items():
        if any(dotted == banned or dotted.startswith(f"{banned}.") for banned in names):
            return ban
    return None


def _ban_on_call(source: Source, call: ast.Call) -> Ban | None:
    called = source.called(call)
    options = {ast.unparse(option) for option in call.keywords}
    if called in ("numpy.argsort", ".argsort"):
        return None if options & {"kind='stable'", "stable=True"} else Ban.ORDER
    if called in ("builtins.sum", "numpy.sum", ".sum"):
        terms = [cast(ast.Attribute, call.func).value] if called == ".sum" else call.args[:1]
        whole = "dtype=np.int64" in options or all(_is_whole(source, term) for term in terms)
        return None if whole else Ban.MATHS
    return _BANNED_METHODS.get(called)


def _is_whole(source: Source, node: ast.AST) -> bool:
    """Whether the value, or each of its items, is plainly an integer or a boolean."""
    match node:
        case ast.Constant(value=int()) | ast.Compare() | ast.UnaryOp(op=ast.Not() | ast.Invert()):
            return True
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr() | ast.BitXor() | ast.LShift() | ast.RShift()):
            return True
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Pow(), left=left, right=right):
            return _is_whole(source, left) and _is_whole(source, right)
        case ast.GeneratorExp(elt=item) | ast.ListComp(elt=item):
            return _is_whole(source, item)
    return source.called(node) in _WHOLE_CALLS


def _changes_global_state(source: Source, node: ast.AST) -> bool:
    """Whether a function writes to something that its module, or another, holds."""
    match node:
        case ast.Global():
            return True
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            changed = node.value
        case ast.Call(func=ast.Attribute(value=changed, attr=name)) if name in _MUTATORS.split():
            if "." not in source.dotted(changed) and source.dotted(changed):
                return False  # A module's function, such as np.append.
        case ast.Call(func=ast.Name(id="next"), args=[changed, *_]):
            pass
        case _:
            return False
    while isinstance(changed, ast.Subscript | ast.Attribute):
        changed = changed.value
    if not isinstance(changed, ast.Name) or not isinstance(source.scope_of(node), Function):
        return False
    return changed.id == "cls" or source.owner_of(changed) in (source.tree, None)
