"""Calls the module in under a microsecond, through wasmtime's C API.

wasmtime-py's own call takes 30 times as long. This needs its private attributes, so the public
call stands in where they are missing.
"""

import ctypes
import struct
from collections.abc import Callable

import wasmtime

Call = Callable[[int, int, int, int, int], int]


def public_call(store: wasmtime.Store, function: wasmtime.Func) -> Call:
    def call(*arguments: int) -> int:
        return int(function(store, *(ctypes.c_int32(number).value for number in arguments)))

    return call


def bind(store: wasmtime.Store, function: wasmtime.Func) -> Call:
    """`function` takes five i32 and returns one, which the unchecked call takes on trust."""
    try:
        ffi = wasmtime._ffi
        # Without declared argument types ctypes converts nothing, which halves its cost.
        unchecked = ffi.dll["wasmtime_func_call_unchecked"]
        context, target = ctypes.byref(store._context().contents), ctypes.byref(function._func)
        values = (ffi.wasmtime_val_raw_t * 5)()
        trap = ctypes.POINTER(ffi.wasm_trap_t)()
        as_trap, as_error = wasmtime.Trap._from_ptr, wasmtime.WasmtimeError._from_ptr
        error_pointer = ctypes.POINTER(ffi.wasmtime_error_t)
    except AttributeError:
        return public_call(store, function)
    unchecked.restype = ctypes.c_void_p
    pack = struct.Struct("<" + f"I{ctypes.sizeof(values) // 5 - 4}x" * 5).pack_into
    words = memoryview(values).cast("B").cast("I")
    trapped = memoryview(trap).cast("B").cast("P")
    count = ctypes.c_size_t.from_param(5)
    arguments = context, target, ctypes.byref(values), count, ctypes.byref(trap)

    def failure(error: int | None) -> Exception:
        if error:
            return as_error(ctypes.cast(error, error_pointer))
        owned = ctypes.pointer(trap.contents)
        trapped[0] = 0
        return as_trap(owned)

    # Python copies each name that this shares with `bind` on every call, so it shares few.
    def call(op: int, flags: int, row: int, parts: int, size: int) -> int:
        pack(words, 0, op, flags, row, parts, size)
        if (error := unchecked(*arguments)) or trapped[0]:
            raise failure(error)
        return words[0]

    return call
