"""Teaches Numba `lanes` as LLVM vectors, which become AVX or NEON instructions."""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from . import lanes
from .lanes import WIDTH

INT = ir.IntType(32)
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
INTS = ir.VectorType(INT, WIDTH)

# A sorting network: in each stage, lane i is compared with lane i ^ stage.
BITONIC_STAGES = (1, 3, 1, 7, 2, 1)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"{__name__}.Lanes")


LANES = LanesType()


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: LanesType) -> None:
        super().__init__(manager, numba_type, FLOATS)


def lowers(function: Callable[..., Any], result: Any) -> Callable[[Any], Any]:
    """Compiles calls of `function` with `emit(builder, *arguments)`.

    Arrays arrive as pointers to their data, and floats as float32 in every lane.
    """

    def register(emit: Callable[..., Any]) -> Callable[..., Any]:
        def typer(*_arguments: Any) -> Any:
            return result

        typer.__signature__ = signature(function)  # type: ignore[attr-defined]
        type_callable(function)(lambda _context: typer)

        @lower_builtin(function, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, call: Any, values: Sequence[Any]) -> Any:
            def converted(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Float):
                    single = context.cast(builder, value, kind, types.float32)
                    first = builder.insert_element(FLOATS(None), single, INT(0))
                    return builder.shuffle_vector(first, first, INTS([0] * WIDTH))
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            return emit(builder, *map(converted, call.args, values))

        return emit

    return register


def _address(builder: Any, data: Any, start: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


def _extreme(builder: Any, comparison: str, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


@lowers(lanes.scaled_lanes, LANES)
def _scaled_lanes(builder: Any, table: Any, start: Any, factor: Any, offset: Any) -> Any:
    values = builder.load(_address(builder, table, start, FLOATS), align=4)
    return builder.fadd(
        builder.fmul(values, factor, flags=["contract"]), offset, flags=["contract"]
    )


@lowers(lanes.greatest, LANES)
def _greatest(builder: Any, x: Any, y: Any, z: Any, floor: Any) -> Any:
    return _extreme(builder, ">", _extreme(builder, ">", x, y), _extreme(builder, ">", z, floor))


@lowers(lanes.least, LANES)
def _least(builder: Any, x: Any, y: Any, z: Any, ceiling: Any) -> Any:
    return _extreme(builder, "<", _extreme(builder, "<", x, y), _extreme(builder, "<", z, ceiling))


@lowers(lanes.push_descending, types.int64)
def _push_descending(
    builder: Any,
    keys: Any,
    limits: Any,
    items: Any,
    start: Any,
    key_stack: Any,
    stack: Any,
    top: Any,
) -> Any:
    # Floats that are not negative sort as integers. The low bits carry the lane, and -1 a miss.
    kept = builder.fcmp_ordered("<=", keys, limits)
    key_bits = INTS([2**31 - WIDTH] * WIDTH)
    ranks = builder.or_(builder.and_(builder.bitcast(keys, INTS), key_bits), INTS([*range(WIDTH)]))
    ranks = builder.select(kept, ranks, INTS([-1] * WIDTH))
    for stage in BITONIC_STAGES:
        others = builder.shuffle_vector(ranks, ranks, INTS([i ^ stage for i in range(WIDTH)]))
        is_larger = builder.icmp_signed(">", ranks, others)
        larger = builder.select(is_larger, ranks, others)
        smaller = builder.select(is_larger, others, ranks)
        choice = INTS([i if i < i ^ stage else i + WIDTH for i in range(WIDTH)])
        ranks = builder.shuffle_vector(larger, smaller, choice)

    unsorted = builder.load(_address(builder, items, start, INTS), align=4)
    order = builder.and_(ranks, INTS([WIDTH - 1] * WIDTH))
    ordered = INTS(None)
    for lane in map(INT, range(WIDTH)):
        item = builder.extract_element(unsorted, builder.extract_element(order, lane))
        ordered = builder.insert_element(ordered, item, lane)
    builder.store(builder.and_(ranks, key_bits), _address(builder, key_stack, top, INTS), align=4)
    builder.store(ordered, _address(builder, stack, top, INTS), align=4)
    mask = builder.zext(builder.bitcast(kept, ir.IntType(WIDTH)), cgutils.intp_t)
    return builder.add(top, builder.ctpop(mask))
