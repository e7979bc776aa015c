"""Calls libndops in this process, through its C API."""

import ctypes
import importlib
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from ctypes import byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from model_bench.timing import Failure
from numpy.typing import NDArray

Array = NDArray[Any]

# By their numbers in c_api.h.
DTYPES: dict[int, np.dtype[Any]] = {4: np.dtype(np.int64), 11: np.dtype(np.float32)}
TEXT_ATTRIBUTE = 0


class Context(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device_type", c_int32),
        ("device_index", c_int32),
        ("threads", c_int64),
        ("cancellation", c_void_p),
    )


class TensorSpec(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("dtype", c_int32),
        ("device_type", c_int32),
        ("device_index", c_int32),
        ("writable", c_int32),
        ("rank", c_size_t),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", c_void_p),
        ("element_count", c_int64),
    )


class Attribute(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("kind", c_int32), ("data", c_char_p), ("count", c_size_t))


class Arguments(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("inputs", ctypes.POINTER(c_void_p)),
        ("input_count", c_size_t),
        ("attributes", ctypes.POINTER(Attribute)),
        ("attribute_count", c_size_t),
        ("outputs", c_void_p),
        ("output_count", c_size_t),
        ("context", ctypes.POINTER(Context)),
    )


def built_entry(build: Path) -> ModuleType:
    here, libraries = Path(__file__).resolve().parent, build / "lib"
    command = ["cc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", f"{here}/entry.c"]
    command += [f"-I{sysconfig.get_path('include')}", f"-I{here.parents[1]}/include"]
    command += [f"-L{libraries}", "-lndops", f"-Wl,-rpath,{libraries}"]
    subprocess.run([*command, "-o", f"{build}/ndops_entry.so"], check=True)
    sys.path.append(str(build))
    return importlib.import_module("ndops_entry")


class Library:
    def __init__(self, build: Path, threads: int) -> None:
        self.entry = built_entry(build)
        self.calls: list[Call] = []  # A runner holds only the address of its arguments.
        self.api = ctypes.CDLL(str(build / "lib/libndops.so"))
        self.api.ndops_error_message.restype = c_char_p
        self.api.ndops_version.restype = c_char_p
        self.api.ndops_tensor_list_at.restype = c_void_p
        self.api.ndops_tensor_list_release.restype = None
        self.context = ctypes.pointer(Context(ctypes.sizeof(Context), 0, 0, threads))
        self.version: str = self.api.ndops_version().decode()

    def checked(self, function: str, *arguments: object) -> None:
        error = c_void_p()
        if getattr(self.api, function)(*arguments, byref(error)):
            raise Failure(self.api.ndops_error_message(error).decode())

    def tensor(self, array: Array) -> c_void_p:
        """A copy in the library's own memory, as each peer has its own."""
        number = next(number for number, dtype in DTYPES.items() if dtype == array.dtype)
        shape, tensor = (c_int64 * array.ndim)(*array.shape), c_void_p()
        self.checked(
            "ndops_tensor_create", number, shape, c_size_t(array.ndim), None, byref(tensor)
        )
        self.checked(
            "ndops_tensor_write", tensor, c_void_p(array.ctypes.data), c_size_t(array.nbytes), None
        )
        return tensor

    def transposed(self, tensor: c_void_p) -> c_void_p:
        return Call(self, "permute", [tensor], {}).first_output()

    def array(self, tensor: c_void_p) -> Array:
        spec = TensorSpec(ctypes.sizeof(TensorSpec))
        self.checked("ndops_tensor_get_spec", tensor, byref(spec))
        array: Array = np.empty(spec.shape[: spec.rank], DTYPES[spec.dtype])
        self.checked(
            "ndops_tensor_read", tensor, c_void_p(array.ctypes.data), c_size_t(array.nbytes), None
        )
        return array


class Call:
    """One op with its arguments."""

    def __init__(
        self,
        library: Library,
        op: str,
        inputs: Sequence[c_void_p],
        attributes: Mapping[str, object],
    ) -> None:
        self.library, self.op = library, c_void_p()
        library.checked("ndops_find_op", op.encode(), byref(self.op))
        texts = {name.encode(): str(value).encode() for name, value in attributes.items()}
        listed = [Attribute(name, TEXT_ATTRIBUTE, text, len(text)) for name, text in texts.items()]
        self.arguments = Arguments(
            struct_size=ctypes.sizeof(Arguments),
            inputs=(c_void_p * len(inputs))(*inputs),
            input_count=len(inputs),
            attributes=(Attribute * len(listed))(*listed),
            attribute_count=len(listed),
            context=library.context,
        )

    def first_output(self) -> c_void_p:
        """The caller releases it."""
        api, results = self.library.api, c_void_p()
        self.library.checked("ndops_call", self.op, byref(self.arguments), byref(results))
        tensor = c_void_p(api.ndops_tensor_list_at(results, c_size_t(0)))
        api.ndops_tensor_retain(tensor)
        api.ndops_tensor_list_release(results)
        return tensor

    def answer(self) -> Array:
        tensor = self.first_output()
        array = self.library.array(tensor)
        self.library.api.ndops_tensor_release(tensor)
        return array

    def runner(self) -> Callable[[], None]:
        """Makes the whole call, and frees its outputs."""
        self.library.calls.append(self)
        return partial(self.library.entry.call, self.op.value, ctypes.addressof(self.arguments))
