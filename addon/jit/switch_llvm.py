"""Teaches Numba the switches of `kinds/switch.py`. LLVM folds one away if its code is constant."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature, signature

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.core.base import BaseContext
from numba.extending import lower_builtin, type_callable

Kernel = Callable[..., object]


def register_switch(switch: Kernel, cases: Mapping[Kernel, Sequence[int]]) -> None:
    """`cases` has the codes that run each kernel. Numba must be taught the kernels too."""

    @type_callable(switch)
    def _type(context: typing.Context) -> Callable[..., types.Type]:
        def typer(_code: types.Type, *arguments: types.Type) -> types.Type:
            calls = (_resolve(context, kernel, arguments)[1] for kernel in cases)
            return context.unify_types(*(call.return_type for call in calls))

        # Numba would pack starred arguments into a tuple.
        code = Parameter("code", Parameter.POSITIONAL_OR_KEYWORD)
        parameters = signature(next(iter(cases))).parameters.values()
        vars(typer)["__signature__"] = Signature([code, *parameters])
        return typer

    @lower_builtin(switch, types.VarArg(types.Any))
    def _lower(
        context: BaseContext,
        builder: ir.IRBuilder,
        call: typing.Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        result = cgutils.alloca_once(builder, context.get_value_type(call.return_type))
        unknown, end = builder.append_basic_block(), builder.append_basic_block()
        choice = builder.switch(values[0], unknown)
        for kernel, codes in cases.items():
            builder.position_at_end(builder.append_basic_block())
            for code in codes:
                choice.add_case(code, builder.block)
            function, case = _resolve(context.typing_context, kernel, call.args[1:])
            value = context.get_function(function, case)(builder, values[1:])
            builder.store(context.cast(builder, value, case.return_type, call.return_type), result)
            builder.branch(end)
        builder.position_at_end(unknown)
        context.call_conv.return_user_exc(builder, ValueError, ("not the code of a kind of shape",))
        builder.position_at_end(end)
        return builder.load(result)


def _resolve(
    context: typing.Context, kernel: Kernel, arguments: Sequence[types.Type]
) -> tuple[types.Function, typing.Signature]:
    function = context.resolve_value_type(kernel)
    plain = tuple(map(types.unliteral, arguments))
    return function, context.resolve_function_type(function, plain, {})
