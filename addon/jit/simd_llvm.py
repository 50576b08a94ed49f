"""Teaches Numba `simd.py` as LLVM vectors, which become AVX or NEON instructions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from inspect import signature

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from . import simd
from .simd import PACKET, WIDTH

# How many float64 items `simd_for_each` works on at once: one AVX register, or two of NEON's.
GROUP = 4

Emit = Callable[..., ir.Value]

INT = ir.IntType(32)
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
INTS = ir.VectorType(INT, WIDTH)

# Nine visits in ten keep no more children than this, and those sort in a quarter of the work.
FEW = 4
# Bitonic sorting networks: in each stage, lane i is compared with lane i ^ stage.
BITONIC_STAGES = {FEW: (1, 3, 1), WIDTH: (1, 3, 1, 7, 2, 1)}
KEY_BITS = 2**31 - WIDTH


class SimdType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"{__name__}.SimdFloats")


SIMD_FLOATS = SimdType()


@register_model(SimdType)
class SimdModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, numba_type: SimdType) -> None:
        super().__init__(manager, numba_type, FLOATS)


def lowers(function: Callable[..., object], result: types.Type) -> Callable[[Emit], Emit]:
    """Compiles calls of `function` with `emit(builder, *arguments)`.

    Arrays must be `unchecked`. Integers arrive as int64, and floats as float32 in every lane.
    """

    def register(emit: Emit) -> Emit:
        def typer(*_arguments: types.Type) -> types.Type:
            return result

        vars(typer)["__signature__"] = signature(function)
        type_callable(function)(lambda _context: typer)

        @lower_builtin(function, types.VarArg(types.Any))
        def lower(
            context: BaseContext,
            builder: ir.IRBuilder,
            call: typing.Signature,
            values: Sequence[ir.Value],
        ) -> ir.Value:
            def converted(kind: types.Type, value: ir.Value) -> ir.Value:
                if isinstance(kind, types.Float):
                    return _splat(builder, context.cast(builder, value, kind, types.float32))
                if isinstance(kind, types.Integer):
                    return context.cast(builder, value, kind, types.int64)
                return value

            return emit(builder, *map(converted, call.args, values))

        return emit

    return register


def _splat(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, INT(0))
    return builder.shuffle_vector(first, first, INTS([0] * WIDTH))


def _address(
    builder: ir.IRBuilder, data: ir.Value, start: ir.Value, vector: ir.VectorType
) -> ir.Value:
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


def _extreme(builder: ir.IRBuilder, comparison: str, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


@intrinsic
def sqrt(_typing: typing.Context, _value: types.Type) -> tuple[typing.Signature, Emit]:
    """Stands in for `math.sqrt`, a library call that would keep its loop from being vectorised."""

    def emit(
        _context: BaseContext,
        builder: ir.IRBuilder,
        _call: typing.Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        return builder.call(builder.module.declare_intrinsic("llvm.sqrt", [values[0].type]), values)

    return types.float64(types.float64), emit


@type_callable(simd.unchecked)
def _type_unchecked(_typing: typing.Context) -> Callable[..., types.Type]:
    def typer(group: types.BaseNamedTuple) -> types.Type:
        # Numba cannot read through a pointer to a boolean.
        items = [types.uint8 if array.dtype == types.boolean else array.dtype for array in group]
        return types.BaseTuple.from_types(list(map(types.CPointer, items)), group.instance_class)

    return typer


@lower_builtin(simd.unchecked, types.BaseNamedTuple)
def _unchecked(
    context: BaseContext, builder: ir.IRBuilder, call: typing.Signature, values: Sequence[ir.Value]
) -> ir.Value:
    for argument in builder.function.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
    arrays = zip(call.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
    data = [context.make_array(kind)(context, builder, array).data for kind, array in arrays]
    return context.make_tuple(builder, call.return_type, data)


@lowers(simd.prefetch, types.none)
def _prefetch(builder: ir.IRBuilder, table: ir.Value, place: ir.Value) -> ir.Value:
    address = builder.bitcast(builder.gep(table, [place]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, into_every_cache, as_data = INT(0), INT(3), INT(1)
    builder.call(function, [address, for_reading, into_every_cache, as_data])
    return cgutils.voidptr_t(None)


@type_callable(simd.simd_for_each)
def _type_simd_for_each(_typing: typing.Context) -> Callable[..., types.Type]:
    return lambda items, row, counts, queues, work, shared: types.none


@lower_builtin(simd.simd_for_each, types.VarArg(types.Any))
def _simd_for_each(
    context: BaseContext, builder: ir.IRBuilder, call: typing.Signature, values: Sequence[ir.Value]
) -> ir.Value:
    items, row, counts, queues, _, shared = values
    items_type, _, _, _, work_type, shared_type = call.args
    argument_types = (types.int64, items_type.dtype, types.int64, shared_type)
    work_call = context.typing_context.resolve_function_type(work_type, argument_types, {})
    work = context.get_function(work_type, work_call)
    for queue in cgutils.unpack_tuple(builder, queues):
        start, count = builder.mul(row, queue), builder.load(builder.gep(counts, [queue]))
        with _vector_loop(builder, items, start, count) as place:
            work(builder, [place, builder.load(builder.gep(items, [place])), queue, shared])
    return context.get_dummy_value()


@contextmanager
def _vector_loop(
    builder: ir.IRBuilder, items: ir.Value, start: ir.Value, count: ir.Value
) -> Iterator[ir.Value]:
    # With whole groups only, the compiler needs no second copy of the loop for the last few.
    fillers = _splat(builder, builder.load(builder.gep(items, [start])))
    end = _address(builder, items, builder.add(start, count), fillers.type)
    builder.store(fillers, end, align=4)
    padded = builder.and_(builder.add(count, count.type(GROUP - 1)), count.type(-GROUP))

    with cgutils.for_range(builder, padded) as loop:
        header = loop.index.parent
        yield builder.add(start, loop.index)
    back_edge = header.instructions[0].incomings[-1][1].terminator
    back_edge.set_metadata("llvm.loop", _vector_width_hint(builder.module))


def _vector_width_hint(module: ir.Module) -> ir.Value:
    """Overrules LLVM's cost model, which does not count the branches that vectors do away with."""
    width = module.add_metadata(["llvm.loop.vectorize.width", INT(GROUP)])
    hint = ir.MDValue(module, [], name=str(len(module.metadata)))
    hint.operands = (hint, width)  # A loop's metadata starts with itself.
    return hint


@lowers(simd.vector_bounds, types.UniTuple(types.float64, 6))
def _vector_bounds(builder: ir.IRBuilder, table: ir.Value, start: ir.Value) -> ir.Value:
    size = 3 * GROUP
    doubles = ir.VectorType(ir.DoubleType(), size)
    starts = (builder.add(start, start.type(offset)) for offset in range(0, 3 * PACKET, size))
    rows = [builder.load(_address(builder, table, at, doubles), align=8) for at in starts]
    extremes = []
    for comparison in "<>":
        extreme = partial(_extreme, builder, comparison)
        row = reduce(extreme, rows)
        numbers = [builder.extract_element(row, INT(place)) for place in range(size)]
        extremes += [reduce(extreme, numbers[axis::3]) for axis in range(3)]
    return cgutils.pack_array(builder, extremes)


@lowers(simd.simd_load, SIMD_FLOATS)
def _simd_load(builder: ir.IRBuilder, table: ir.Value, start: ir.Value) -> ir.Value:
    return builder.load(_address(builder, table, start, FLOATS), align=4)


@lowers(simd.simd_fill, SIMD_FLOATS)
def _simd_fill(builder: ir.IRBuilder, count: ir.Value, value: ir.Value) -> ir.Value:
    counts = _splat(builder, builder.trunc(count, INT))
    is_leading = builder.icmp_signed("<", INTS([*range(WIDTH)]), counts)
    return builder.select(is_leading, value, FLOATS([-1.0] * WIDTH))


@lowers(simd.simd_multiply_add, SIMD_FLOATS)
def _simd_multiply_add(
    builder: ir.IRBuilder, table: ir.Value, start: ir.Value, factor: ir.Value, offset: ir.Value
) -> ir.Value:
    values = _simd_load(builder, table, start)
    return builder.fadd(
        builder.fmul(values, factor, flags=["contract"]), offset, flags=["contract"]
    )


@lowers(simd.simd_max, SIMD_FLOATS)
def _simd_max(
    builder: ir.IRBuilder, x: ir.Value, y: ir.Value, z: ir.Value, floor: ir.Value
) -> ir.Value:
    return _extreme(builder, ">", _extreme(builder, ">", x, y), _extreme(builder, ">", z, floor))


@lowers(simd.simd_min, SIMD_FLOATS)
def _simd_min(
    builder: ir.IRBuilder, x: ir.Value, y: ir.Value, z: ir.Value, ceiling: ir.Value
) -> ir.Value:
    return _extreme(builder, "<", _extreme(builder, "<", x, y), _extreme(builder, "<", z, ceiling))


@lowers(simd.simd_add_squared_excess, SIMD_FLOATS)
def _simd_add_squared_excess(
    builder: ir.IRBuilder, total: ir.Value, below: ir.Value, above: ir.Value
) -> ir.Value:
    excess = _extreme(builder, ">", _extreme(builder, ">", below, above), FLOATS([0.0] * WIDTH))
    return builder.fadd(total, builder.fmul(excess, excess))


@lowers(simd.push_descending, types.int64)
def _push_descending(
    builder: ir.IRBuilder,
    keys: ir.Value,
    limits: ir.Value,
    items: ir.Value,
    start: ir.Value,
    key_stack: ir.Value,
    stack: ir.Value,
    top: ir.Value,
) -> ir.Value:
    # Floats that are not negative sort as integers. The low bits carry the lane, and -1 a miss.
    kept = builder.fcmp_ordered("<=", keys, limits)
    rounded = builder.and_(builder.bitcast(keys, INTS), INTS([KEY_BITS] * WIDTH))
    ranks = builder.select(kept, builder.or_(rounded, INTS([*range(WIDTH)])), INTS([-1] * WIDTH))
    mask = builder.zext(builder.bitcast(kept, ir.IntType(WIDTH)), cgutils.intp_t)
    count = builder.ctpop(mask)
    unsorted = builder.load(_address(builder, items, start, INTS), align=4)

    def push(ranks: ir.Value) -> None:
        ranks, kind = _descending(builder, ranks), ranks.type
        distances = builder.and_(ranks, kind([KEY_BITS] * kind.count))
        ordered = _permuted(builder, unsorted, ranks)
        builder.store(distances, _address(builder, key_stack, top, kind), align=4)
        builder.store(ordered, _address(builder, stack, top, kind), align=4)

    are_few = builder.icmp_signed("<=", count, count.type(FEW))
    with builder.if_else(are_few, likely=True) as (few, many):
        with few:
            push(_permuted(builder, ranks, _kept_lanes(builder, mask)))
        with many:
            push(ranks)
    return builder.add(top, count)


def _descending(builder: ir.IRBuilder, ranks: ir.Value) -> ir.Value:
    kind, width = ranks.type, ranks.type.count
    for stage in BITONIC_STAGES[width]:
        others = builder.shuffle_vector(ranks, ranks, kind([i ^ stage for i in range(width)]))
        is_larger = builder.icmp_signed(">", ranks, others)
        larger = builder.select(is_larger, ranks, others)
        smaller = builder.select(is_larger, others, ranks)
        choice = kind([i if i < i ^ stage else i + width for i in range(width)])
        ranks = builder.shuffle_vector(larger, smaller, choice)
    return ranks


def _permuted(builder: ir.IRBuilder, values: ir.Value, order: ir.Value) -> ir.Value:
    """The lanes of `values` that the low bits of `order` name."""
    kind = order.type
    order, result = builder.and_(order, kind([WIDTH - 1] * kind.count)), kind(None)
    for lane in map(INT, range(kind.count)):
        value = builder.extract_element(values, builder.extract_element(order, lane))
        result = builder.insert_element(result, value, lane)
    return result


def _kept_lanes(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    """FEW lanes, of which those that are set in the mask come first."""
    row = ir.VectorType(INT, FEW)
    rows = [
        row(sorted(range(WIDTH), key=lambda lane: ~bits >> lane & 1)[:FEW])
        for bits in range(2**WIDTH)
    ]
    table = cgutils.global_constant(builder, "kept_lanes", ir.Constant.literal_array(rows))
    return builder.load(builder.gep(table, [INT(0), mask]))
