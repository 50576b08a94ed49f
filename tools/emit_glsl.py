"""Translates the kernels to GLSL. Run it after changing anything in addon/kernels.

The subset that it accepts:
- module constants, NamedTuple classes, and functions with annotated arguments and results;
- float, int, bool, Vec3 and NamedTuple values, with no mixing of int and float;
- assignment to one name, `if` and `return`;
- + - * /, comparisons, `in` a tuple, and/or/not, conditional expressions, sqrt, abs, min, max.
"""

import ast
import sys
import textwrap
from pathlib import Path
from typing import NoReturn

from checkout import ROOT
from portability import RESERVED_NAMES

KERNELS = ROOT / "addon" / "kernels"
OUTPUT = ROOT / "shaders" / "kernels.glsl"
HEADER = "/* Generated from addon/kernels by tools/emit_glsl.py. Do not edit. */"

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
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder
        self.done: set[str] = set()
        self.lines = [HEADER]
        self.constants: dict[str, str] = {}
        self.fields = {"Vec3": dict.fromkeys("xyz", "float")}
        self.functions = {"Vec3": ("vec3", ["float"] * 3, "Vec3")}
        self.locals: dict[str, str] = {}

    def refuse(self, node: ast.AST, why: str = "") -> NoReturn:
        what = why or f"`{ast.unparse(node).splitlines()[0]}` is outside the subset"
        raise UnsupportedError(f"{self.path.name}:{getattr(node, 'lineno', 0)}: {what}")

    def module(self, name: str) -> None:
        """Emits a module, after those that it imports."""
        if name in self.done:
            return
        self.done.add(name)
        path = self.folder / f"{name}.py"
        body = ast.parse(path.read_text(encoding="utf-8")).body
        for node in body:
            if isinstance(node, ast.ImportFrom) and node.level == 1 and node.module:
                self.module(node.module)
        self.path = path
        self.lines += ["", f"/* ---- {path.name} ---- */"]
        float32: dict[str, float] = {}
        for node in reversed(body):
            match node:
                case ast.Assign([ast.Name("FLOAT32")], value):
                    float32 = ast.literal_eval(value)
                    body.remove(node)
        for node in body:
            match node:
                case ast.Expr(ast.Constant(str())) | ast.ImportFrom():
                    pass
                case ast.Assign([ast.Name(constant)], value):
                    if constant in float32:
                        value = ast.Constant(float32[constant])
                    text, self.constants[constant] = self.operand(value, ATOM)
                    self.lines.append(f"#define AP_{constant} {text}")
                case ast.ClassDef(bases=[ast.Name("NamedTuple")]):
                    self.structure(node)
                case ast.FunctionDef(decorator_list=[]):
                    self.function(node)
                case _:
                    self.refuse(node)

    def type_of(self, annotation: ast.expr | None, owner: ast.AST) -> str:
        name = ast.unparse(annotation) if annotation else "a missing annotation"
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
        if node.name == "Vec3":
            return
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
        self.block(node.body[bool(ast.get_docstring(node)) :], result, "  ")
        self.lines.append("}")
        self.functions[node.name] = (f"ap_{node.name}", kinds, result)

    def block(self, body: list[ast.stmt], result: str, indent: str) -> None:
        """A name lives in the block that first assigns it."""
        outer = dict(self.locals)
        for node in body:
            match node:
                case ast.Assign([ast.Name(name)], value) if name in self.locals:
                    self.statement(indent, f"{name} = {self.expect(value, self.locals[name])};")
                case ast.Assign([ast.Name(name)], value):
                    text, kind = self.operand(value, CHOICE)
                    self.locals[name] = kind
                    self.statement(indent, f"{self.declaration(name, kind, node)} = {text};")
                case ast.Return(value) if value:
                    self.statement(indent, f"return {self.expect(value, result)};")
                case ast.If(test, chosen, otherwise):
                    self.statement(indent, f"if ({self.expect(test, 'bool')}) {{")
                    self.block(chosen, result, indent + "  ")
                    if otherwise:
                        self.lines += [indent + "}", indent + "else {"]
                        self.block(otherwise, result, indent + "  ")
                    self.lines.append(indent + "}")
                case _:
                    self.refuse(node)
        self.locals = outer

    def statement(self, indent: str, text: str) -> None:
        self.lines += textwrap.wrap(
            text, 100, initial_indent=indent, subsequent_indent=indent + "    ",
            break_on_hyphens=False, break_long_words=False,
        )  # fmt: skip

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
            case ast.Name(name) if name in self.constants:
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
                question = self.expect(condition, "bool", OR)
                return f"{question} ? {text} : {self.expect(otherwise, kind, OR)}", kind, CHOICE
            case ast.Call(ast.Name(name), given, []) if BUILTIN_ARITY.get(name) == len(given):
                kind = "float" if name == "sqrt" else self.number(given[0], CHOICE)[1]
                return self.call(name, given, [kind] * len(given)), kind, ATOM
            case ast.Call(ast.Name(name), given, []) if name in self.functions:
                callee, kinds, result = self.functions[name]
                if len(given) == len(kinds):
                    return self.call(callee, given, kinds), result, ATOM
        return self.refuse(node)

    def call(self, callee: str, given: list[ast.expr], kinds: list[str]) -> str:
        return f"{callee}({', '.join(map(self.expect, given, kinds))})"


def emit(folder: Path = KERNELS) -> str:
    emitter = Emitter(folder)
    for path in sorted(folder.glob("[!_]*.py")):
        emitter.module(path.stem)
    return "\n".join(emitter.lines) + "\n"


if __name__ == "__main__":
    try:
        OUTPUT.write_text(emit(), encoding="utf-8", newline="\n")
    except UnsupportedError as error:
        sys.exit(str(error))
