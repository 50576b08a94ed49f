"""Translates the ray kernels to GLSL. Run it after changing addon/kernels or addon/kinds.

It emits what ENTRY_MODULES define, and all that those reach. The subset that it accepts:
- number constants, NamedTuple classes, switches on the kind, and fully annotated functions;
- float, int, bool, Vec3 and NamedTuple values, with no mixing of int and float;
- assignment to one name, unpacking a named value's fields, `if` and `return`;
- + - * /, comparisons, `in` a tuple, and/or/not, conditional expressions, sqrt, abs, min, max.
"""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import NoReturn

from checkout import PACKAGE, ROOT, import_checkout
from portability import RESERVED_NAMES

import_checkout()

from analytic_primitives.addon.kernels import crossing, precision, shape, span, triangle, vector  # noqa: E402
from analytic_primitives.addon.kinds import rays, switch, table  # noqa: E402

OUTPUT = ROOT / "shaders" / "kernels.glsl"
HEADER = "/* Generated from addon/kernels and addon/kinds by tools/emit_glsl.py. Do not edit. */"
ENTRY_MODULES = (precision, vector, span, crossing, triangle, rays)
# What a switch gives for an unknown kind, by its type. A shader cannot raise, so the ray misses.
UNKNOWN_KIND = {"Span": "ap_no_span()", "Vec3": "vec3(0.0)"}

BUILTIN_ARITY = {"sqrt": 1, "abs": 1, "min": 2, "max": 2}
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
COMPARISONS = {
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip

# How tightly an expression binds, loosest first.
CHOICE, OR, AND, COMPARE, SUM, PRODUCT, UNARY, ATOM = range(8)

Typed = tuple[str, str, int]  # text, type, binding


class UnsupportedError(Exception):
    """Source outside the subset."""


class Emitter:
    """Emits each definition once, after those that it uses."""

    def __init__(self) -> None:
        self.output = [HEADER]
        self.defined: dict[str, object] = {"Vec3": vector.Vec3}
        self.constants: dict[str, str] = {}
        self.fields = {"Vec3": dict.fromkeys("xyz", "float")}
        self.functions = {"Vec3": ("vec3", ["float"] * 3, "Vec3")}
        # Of the definition at hand.
        self.path = Path()
        self.globals: Mapping[str, object] = {}
        self.locals: dict[str, str] = {}
        self.lines: list[str] = []

    def refuse(self, node: ast.AST, why: str = "") -> NoReturn:
        what = why or f"`{ast.unparse(node).splitlines()[0]}` is outside the subset"
        raise UnsupportedError(f"{self.path.name}:{getattr(node, 'lineno', 0)}: {what}")

    def text(self) -> str:
        return "\n".join(self.output) + "\n"

    def define(self, name: str, value: object, user: ast.AST | None = None) -> None:
        """Emits a value if it is in the subset. If not, it is refused where it is used."""
        if name in self.defined:
            if self.defined[name] != value:
                self.refuse(
                    user or ast.Pass(), f"`{name}` has two meanings, and GLSL one namespace"
                )
            return
        if name.startswith("_"):
            self.refuse(
                user or ast.Pass(), f"`{name}` would get two underscores, which GLSL reserves"
            )
        self.defined[name] = value
        if type(value) in (bool, int, float):
            value = precision.FLOAT32.get(name, value)
            text = repr(value).lower()
            self.constants[name] = type(value).__name__
            self.output.append(f"#define AP_{name} {f'({text})' if text[0] == '-' else text}")
        elif isinstance(value, FunctionType) and value in switch.SWITCHES:
            self.switch(name, switch.SWITCHES[value])
        elif isinstance(value, FunctionType | type) and value.__name__ == name:
            with self.source_of(value) as node:
                match node:
                    case ast.ClassDef(bases=[ast.Name("NamedTuple")]):
                        self.structure(node)
                    case ast.FunctionDef(decorator_list=[]):
                        self.function(node)
                    case _:
                        self.refuse(node)

    def use(self, name: str, user: ast.AST) -> bool:
        """Whether the module at hand has this name, which is then emitted."""
        if name in self.globals:
            self.define(name, self.globals[name], user)
        return name in self.globals

    @contextmanager
    def source_of(self, value: FunctionType | type) -> Iterator[ast.stmt]:
        outer = self.path, self.globals, self.locals, self.lines
        source, first_line = inspect.getsourcelines(value)
        self.path, self.locals, self.lines = Path(inspect.getfile(value)), {}, []
        is_function = isinstance(value, FunctionType)
        self.globals = value.__globals__ if is_function else vars(sys.modules[value.__module__])
        yield ast.increment_lineno(ast.parse("".join(source)), first_line - 1).body[0]
        self.output += self.lines
        self.path, self.globals, self.locals, self.lines = outer

    def switch(self, name: str, cases: Mapping[Callable[..., object], list[int]]) -> None:
        for kernel in cases:
            self.define(kernel.__name__, kernel)
        first = next(iter(cases))
        _, kinds, result = self.functions[first.__name__]
        names = list(inspect.signature(first).parameters)
        listed = ", ".join(f"{self.spelled(k)} {n}" for k, n in zip(kinds, names, strict=True))
        lines = ["", f"{self.spelled(result)} ap_{name}(int kind, {listed})", "{"]
        for kernel, codes in cases.items():
            callee, *signature = self.functions[kernel.__name__]
            if signature != [kinds, result]:
                raise UnsupportedError(f"{kernel.__name__} must have the types of {first.__name__}")
            test = " || ".join(f"kind == AP_{table.KIND_NAMES[code]}" for code in codes)
            lines += wrapped("  ", f"if ({test}) {{")
            lines += [f"    return {callee}({', '.join(names)});", "  }"]
        self.output += [*lines, f"  return {UNKNOWN_KIND[result]};", "}"]
        self.functions[name] = (f"ap_{name}", ["int", *kinds], result)

    def type_of(self, annotation: ast.expr | None, owner: ast.AST) -> str:
        name = ast.unparse(annotation) if annotation else "a missing annotation"
        self.use(name, owner)
        if name not in ("float", "int", "bool", *self.fields):
            self.refuse(owner, f"{name} is not a type of the subset")
        return name

    def declaration(self, name: str, kind: str, node: ast.AST) -> str:
        if name in RESERVED_NAMES:
            self.refuse(node, f"`{name}` is reserved in GLSL or Metal")
        return f"{self.spelled(kind)} {name}"

    def spelled(self, kind: str) -> str:
        return "vec3" if kind == "Vec3" else f"Ap{kind}" if kind in self.fields else kind

    def comment(self, node: ast.ClassDef | ast.FunctionDef) -> list[str]:
        summary = (ast.get_docstring(node) or "").split("\n\n")[0]
        return ["", *textwrap.wrap(f"/* {summary} */", 100)] if summary else [""]

    def structure(self, node: ast.ClassDef) -> None:
        """A struct and a function that makes one, since Metal has no struct constructors."""
        fields, declared = {}, []
        for item in node.body[bool(ast.get_docstring(node)) :]:
            if not (isinstance(item, ast.AnnAssign) and item.value is None):
                self.refuse(item)
            name = ast.unparse(item.target)
            fields[name] = self.type_of(item.annotation, item)
            declared.append(self.declaration(name, fields[name], item))
        self.fields[node.name] = fields
        struct, maker = self.spelled(node.name), f"ap_make_{node.name.lower()}"
        self.functions[node.name] = (maker, list(fields.values()), node.name)
        self.lines += [*self.comment(node), f"struct {struct} {{"]
        self.lines += [*(f"  {field};" for field in declared), "};", ""]
        self.lines += [f"{struct} {maker}({', '.join(declared)})", "{", f"  {struct} made;"]
        self.lines += [*(f"  made.{name} = {name};" for name in fields), "  return made;", "}"]

    def function(self, node: ast.FunctionDef) -> None:
        given = node.args
        if given.defaults or given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs:
            self.refuse(node, "only plain arguments are in the subset")
        self.locals = {arg.arg: self.type_of(arg.annotation, arg) for arg in given.args}
        result = self.type_of(node.returns, node)
        listed = ", ".join(self.declaration(name, kind, node) for name, kind in self.locals.items())
        self.lines += [*self.comment(node), f"{self.spelled(result)} ap_{node.name}({listed})", "{"]
        kinds = list(self.locals.values())
        self.scope(node.body[bool(ast.get_docstring(node)) :], result, "  ")
        self.lines.append("}")
        self.functions[node.name] = (f"ap_{node.name}", kinds, result)

    def scope(self, body: list[ast.stmt], result: str, indent: str) -> None:
        """A name lives in the scope that first assigns it."""
        outer = dict(self.locals)
        for node in body:
            match node:
                case ast.Assign([ast.Name()]):
                    self.assignment(node, indent)
                case ast.Assign([ast.Tuple(targets)], ast.Name(name) as value):
                    fields = self.fields.get(self.locals.get(name, ""), {})
                    if len(targets) != len(fields) or name in map(ast.unparse, targets):
                        self.refuse(node)
                    for target, field in zip(targets, fields, strict=True):
                        part = ast.Assign([target], ast.Attribute(value, field))
                        self.assignment(ast.copy_location(part, node), indent)
                case ast.Return(value) if value:
                    self.statement(indent, f"return {self.expect(value, result)};")
                case ast.If(test, chosen, otherwise):
                    self.statement(indent, f"if ({self.expect(test, 'bool')}) {{")
                    self.scope(chosen, result, indent + "  ")
                    if otherwise:
                        self.lines += [indent + "}", indent + "else {"]
                        self.scope(otherwise, result, indent + "  ")
                    self.lines.append(indent + "}")
                case _:
                    self.refuse(node)
        self.locals = outer

    def assignment(self, node: ast.Assign, indent: str) -> None:
        name = ast.unparse(node.targets[0])
        if not name.isidentifier():
            self.refuse(node)
        if name in self.locals:
            self.statement(indent, f"{name} = {self.expect(node.value, self.locals[name])};")
        else:
            text, kind = self.operand(node.value, CHOICE)
            self.locals[name] = kind
            self.statement(indent, f"{self.declaration(name, kind, node)} = {text};")

    def statement(self, indent: str, text: str) -> None:
        self.lines += wrapped(indent, text)

    def expect(self, node: ast.expr, kind: str, binding: int = CHOICE) -> str:
        text, found = self.operand(node, binding)
        if found != kind:
            self.refuse(node, f"`{ast.unparse(node)}` is {found} where {kind} is needed")
        return text

    def operand(self, node: ast.expr, binding: int) -> tuple[str, str]:
        text, kind, own = self.expression(node)
        return (text if own >= binding else f"({text})"), kind

    def number(self, node: ast.expr, binding: int) -> tuple[str, str]:
        text, kind = self.operand(node, binding)
        if kind not in ("float", "int"):
            self.refuse(node, f"`{ast.unparse(node)}` is {kind} where a number is needed")
        return text, kind

    def expression(self, node: ast.expr) -> Typed:
        match node:
            case ast.Constant(bool() | int() | float() as value):
                return repr(value).lower(), type(value).__name__, ATOM
            case ast.Name(name) if name in self.locals:
                return name, self.locals[name], ATOM
            case ast.Name(name) if self.use(name, node) and name in self.constants:
                return f"AP_{name}", self.constants[name], ATOM
            case ast.Name(name):
                self.refuse(node, f"`{name}` is not defined here")
            case ast.Attribute(value, field):
                text, kind = self.operand(value, ATOM)
                if field in self.fields.get(kind, ()):
                    return f"{text}.{field}", self.fields[kind][field], ATOM
            case ast.UnaryOp(ast.USub(), value):
                text, kind = self.number(value, ATOM)
                return f"-{text}", kind, UNARY
            case ast.UnaryOp(ast.Not(), value):
                return f"!{self.expect(value, 'bool', ATOM)}", "bool", UNARY
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                binding = SUM if isinstance(op, ast.Add | ast.Sub) else PRODUCT
                text, kind = self.number(left, binding)
                if not (isinstance(op, ast.Div) and kind == "int"):
                    other = self.expect(right, kind, binding + 1)
                    return f"{text} {ARITHMETIC[type(op)]} {other}", kind, binding
            case ast.BoolOp(op, values):
                word, binding = (" && ", AND) if isinstance(op, ast.And) else (" || ", OR)
                return word.join(self.expect(v, "bool", COMPARE) for v in values), "bool", binding
            case ast.Compare(left, [ast.In()], [ast.Tuple(options)]):
                tests: list[ast.expr] = [ast.Compare(left, [ast.Eq()], [o]) for o in options]
                return self.expression(ast.BoolOp(ast.Or(), tests))
            case ast.Compare(left, [test], [right]) if type(test) in COMPARISONS:
                text, kind = self.operand(left, SUM)
                if kind not in self.fields:
                    other = self.expect(right, kind, SUM)
                    return f"{text} {COMPARISONS[type(test)]} {other}", "bool", COMPARE
            case ast.IfExp(condition, chosen, otherwise):
                text, kind = self.operand(chosen, OR)
                asked = self.expect(condition, "bool", OR)
                return f"{asked} ? {text} : {self.expect(otherwise, kind, OR)}", kind, CHOICE
            case ast.Call(ast.Name(name), given, []) if BUILTIN_ARITY.get(name) == len(given):
                kind = "float" if name == "sqrt" else self.number(given[0], CHOICE)[1]
                return self.call(name, given, [kind] * len(given)), kind, ATOM
            case ast.Call(ast.Name(name), given, []) if (
                self.use(name, node) and name in self.functions
            ):
                callee, kinds, result = self.functions[name]
                if len(given) == len(kinds):
                    return self.call(callee, given, kinds), result, ATOM
        return self.refuse(node)

    def call(self, callee: str, given: list[ast.expr], kinds: list[str]) -> str:
        return f"{callee}({', '.join(map(self.expect, given, kinds))})"


def wrapped(indent: str, text: str) -> list[str]:
    return textwrap.wrap(
        text, 100, initial_indent=indent, subsequent_indent=indent + "    ",
        break_on_hyphens=False, break_long_words=False,
    )  # fmt: skip


def emit() -> str:
    emitter = Emitter()
    emitter.output.append("")
    for kind in table.KINDS:
        emitter.define(kind.name, kind.code)
    emitter.define("OPEN_ENDS", shape.OPEN_ENDS)
    for module in ENTRY_MODULES:
        emitter.output += [
            "",
            f"/* ---- {module.__name__.removeprefix(PACKAGE + '.addon.')} ---- */",
        ]
        for node in ast.parse(inspect.getsource(module)).body:
            match node:
                case ast.Assign([ast.Name(name)]) | ast.FunctionDef(name) | ast.ClassDef(name):
                    emitter.define(name, getattr(module, name))
    return emitter.text()


if __name__ == "__main__":
    try:
        OUTPUT.write_text(emit(), encoding="utf-8", newline="\n")
    except UnsupportedError as error:
        sys.exit(str(error))
