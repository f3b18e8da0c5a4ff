"""Rows of 512 bits as single values in compiled code.

LLVM maps them to one AVX-512 register, two of AVX2 or four of NEON. Written as loops over words, the same
logic goes through memory at every step, since numba cannot prove that its arrays are distinct.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

ROW_BYTES = 64
ROW_BITS = 8 * ROW_BYTES

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, ROW_BYTES // 8)
_ODD, _MAJORITY = 0b10010110, 0b11101000


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, builder.extract_value(rows.shape, 0))
    return builder.gep(builder.bitcast(rows.data, _VECTOR.as_pointer()), [index])


@intrinsic
def load(typing_context: Any, rows: Any, index: Any) -> Any:
    """`rows[index]`, of a contiguous (n, ROW_BYTES) array of bytes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return _LANES(rows, index), emit


@intrinsic
def store(typing_context: Any, rows: Any, index: Any, lanes: Any) -> Any:
    """`rows[index] = lanes`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)
        return context.get_dummy_value()

    return types.none(rows, index, _LANES), emit


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _LANES(), lambda context, builder, signature, arguments: _VECTOR(0)


@intrinsic
def add_three(typing_context: Any, total: Any, first: Any, second: Any) -> Any:
    """A carry-save adder: at every position, the low and the high bit of the sum of three bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, first, second = arguments
        if "+avx512f" in context.codegen().magic_tuple()[-1]:
            # One instruction for each result, given its truth table. LLVM by itself spends two.
            table = ir.IntType(32)
            kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR, _VECTOR, table])
            logic = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.pternlog.q.512")
            low, carry = (builder.call(logic, [*arguments, table(truth)]) for truth in (_ODD, _MAJORITY))
        else:
            differ = builder.xor(first, second)
            low = builder.xor(differ, total)
            carry = builder.or_(builder.and_(first, second), builder.and_(differ, total))
        return context.make_tuple(builder, signature.return_type, [low, carry])

    return types.UniTuple(_LANES, 2)(_LANES, _LANES, _LANES), emit


@intrinsic
def append_bit(typing_context: Any, digits: Any, source: Any, bit: Any) -> Any:
    """In every byte, `2 * digits + (source >> bit & 1)`. No byte of `digits` may exceed 127."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        digits, source, bit = arguments
        shift = _VECTOR(0)
        for word in range(_VECTOR.count):
            shift = builder.insert_element(shift, bit, _WORD(word))
        chosen = builder.and_(builder.lshr(source, shift), _VECTOR(0x0101010101010101))
        return builder.or_(builder.add(digits, digits), chosen)

    return _LANES(_LANES, _LANES, types.int64), emit
