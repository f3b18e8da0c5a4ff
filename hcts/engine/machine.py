"""What the interpreter needs of the machine: raw addresses, and a clock."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hcts.kernels.frame_entry import ENTRY_TYPE


@intrinsic
def call_entry(typing_context: Any, entry: Any, frame: Any, places: Any) -> Any:
    """Call the frame entry at an address with two other addresses, and return its status."""

    def emit(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        function = builder.inttoptr(addresses[0], ENTRY_TYPE.as_pointer())
        return builder.call(
            function, [builder.inttoptr(*pair) for pair in zip(addresses[1:], ENTRY_TYPE.args)]
        )

    return types.int32(types.int64, types.int64, types.int64), emit


@intrinsic
def float_at(typing_context: Any, data: Any, index: Any) -> Any:
    """Element `index` of the floats at the address `data`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = builder.inttoptr(arguments[0], ir.DoubleType().as_pointer())
        return builder.load(builder.gep(floats, [arguments[1]]))

    return types.float64(types.int64, types.int64), emit


@intrinsic
def release(typing_context: Any, owner: Any) -> Any:
    """Drop one reference to the owner of an array's memory. Zero, for borrowed memory, is ignored."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = types.MemInfoPointer(types.voidptr)
        context.nrt.decref(builder, kind, builder.inttoptr(arguments[0], context.get_value_type(kind)))
        return context.get_dummy_value()

    return types.none(types.int64), emit


@intrinsic
def clock_ticks(typing_context: Any) -> Any:
    """The processor's cycle counter."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counter = ir.FunctionType(ir.IntType(64), [])
        return builder.call(builder.module.declare_intrinsic("llvm.readcyclecounter", fnty=counter), [])

    return types.int64(), emit


@intrinsic
def borrowed(typing_context: Any, array: Any) -> Any:
    """A view of an array that someone else keeps alive. Passing it around costs no reference counting."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.meminfo = view.meminfo.type(None)
        return view._getvalue()

    return array(array), emit
