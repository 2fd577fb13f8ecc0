"""All of balance's use of Numba: registering rules, compiling kernels, and caching their machine code.

This module relies on private parts of Numba, so test it first when allowing a new version.
"""

import functools
import inspect
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numba
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, compiler, event, ir, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from balance.core import compile_cache, compile_progress

# Compiled code allocates nothing, so it can do without the reference counting (NRT) of every array that it is passed.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_DATA = 4  # the position of the pointer to the items in the structure of an array


class _Place(NamedTuple):
    """A field or an item in memory. Places with different `name`s never overlap."""

    address: Any
    kind: Any
    name: str


@cache
def _short_name(kind: Any) -> str:
    return f"{zlib.crc32(kind.name.encode()):08x}"


class _RecordLower(Lower):  # type: ignore[misc]
    """Turns each use of a record's field, or of an item of an array in a record, into one load or store.

    Numba's own code for these is several times as long, and LLVM must assume that any store in it may change any
    field. Ours has tags for type-based alias analysis (TBAA). In return, an index into a record's array must not be
    negative: `NUMBA_BOUNDSCHECK=1` makes one an `IndexError`.
    """

    def lower_expr(self, result: Any, expression: Any) -> Any:
        place = expression.op == "getattr" and self._field(expression.value, expression.attr)
        return self._load(place, result) if place else super().lower_expr(result, expression)

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        place = self._item(array, index, signature.args[1])
        return (
            self._load(place, result)
            if place
            else super().lower_getitem(result, expression, array, index, signature)
        )

    def lower_inst(self, statement: Any) -> None:
        if isinstance(statement, ir.SetAttr) and (place := self._field(statement.target, statement.attr)):
            self._store(place, statement.value)
        else:
            super().lower_inst(statement)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        if place := self._item(array, index, signature.args[1]):
            self._store(place, value)
        else:
            super().lower_setitem(array, index, value, signature)

    def _field(self, variable: Any, name: str) -> _Place | None:
        record = self.typeof(variable.name)
        if not isinstance(record, types.Record):
            return None
        address = cgutils.gep_inbounds(self.builder, self.loadvar(variable.name), 0, record.offset(name))
        return _Place(address, record.typeof(name), f"{_short_name(record)}.{name}")

    def _item(self, variable: Any, index: Any, index_type: Any) -> _Place | None:
        """Locate one item of an array in a record. Slices, and arrays of other kinds, are left to Numba."""
        array, kinds = self.typeof(variable.name), getattr(index_type, "types", [index_type])
        is_item = len(kinds) == getattr(array, "ndim", 0) and all(
            isinstance(one, types.Integer) for one in kinds
        )
        if not (is_item and isinstance(array, types.NestedArray)):
            return None
        given = self._value(index, index_type)
        numbers = (
            [given] if isinstance(index_type, types.Integer) else cgutils.unpack_tuple(self.builder, given)
        )
        numbers = [
            self.context.cast(self.builder, *one, types.intp) for one in zip(numbers, kinds, strict=True)
        ]
        if self.context.enable_boundscheck:
            for number, size in zip(numbers, array.shape, strict=True):
                cgutils.do_boundscheck(self.context, self.builder, number, cgutils.intp_t(size))
        layout = functools.reduce(
            llvm.ArrayType, reversed(array.shape), self.context.get_data_type(array.dtype)
        )
        start = self.builder.extract_value(self.loadvar(variable.name), _DATA)
        address = cgutils.gep_inbounds(
            self.builder, self.builder.bitcast(start, layout.as_pointer()), 0, *numbers
        )
        return _Place(address, array.dtype, _short_name(array))

    def _load(self, place: _Place, result: Any) -> Any:
        kind, builder = place.kind, self.builder
        if isinstance(kind, types.NestedArray):
            # Numba's array structure: meminfo, parent, item count, item size, data, shape and strides.
            members = [None, None, kind.nitems, kind.size, None, kind.shape, kind.strides]
            empty = llvm.Constant(self.context.get_value_type(kind), members)
            value = builder.insert_value(empty, self._pointer(place, kind.dtype), _DATA)
        elif isinstance(kind, types.Record):
            value = self._pointer(place, kind)
        else:
            stored = self._tag(builder.load(self._pointer(place, kind)), place)
            value = self.context.data_model_manager[kind].from_data(builder, stored)
        return self.context.cast(builder, value, kind, result)

    def _store(self, place: _Place, variable: Any) -> None:
        value, pointer = self._value(variable, place.kind), self._pointer(place, place.kind)
        if isinstance(place.kind, types.Record):
            cgutils.raw_memmove(self.builder, pointer, value, cgutils.intp_t(place.kind.size), 1)
        else:
            stored = self.context.get_value_as_data(self.builder, place.kind, value)
            self._tag(self.builder.store(stored, pointer), place)

    def _value(self, variable: Any, wanted: Any) -> Any:
        return self.context.cast(
            self.builder, self.loadvar(variable.name), self.typeof(variable.name), wanted
        )

    def _pointer(self, place: _Place, kind: Any) -> Any:
        return self.builder.bitcast(place.address, self.context.get_data_type(kind).as_pointer())

    def _tag(self, access: Any, place: _Place) -> Any:
        """Mark a load or a store as touching only places of this name, and return it."""
        node, offset = self.module.add_metadata, cgutils.intp_t(0)
        kind = node([place.name, node(["records"]), offset])
        access.set_metadata("tbaa", node([kind, kind, offset]))
        return access


class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    lowering_class = _RecordLower


class _Passes(PassManager):  # type: ignore[misc]
    """The passes that rules need. Numba's others are for closures, context managers and array expressions."""

    def run(self, state: Any) -> None:
        if state.library is None:
            state.library = _KernelLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            step().run_pass(state)


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[_Passes]:
        return [_Passes("rules")]


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's LLVM code. Nothing else calls its copies of the rules, so LLVM may change or drop them."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The unoptimised LLVM code of all the rules, from which each kernel takes those that it calls.

    Numba would optimise every rule alone and make machine code for it, which nothing would run.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _ensure_finalized(self) -> None:
        pass

    def _get_module_for_linking(self) -> Any:
        for library in dict.fromkeys(one for one in self._linking_libraries if one is not self):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._linking_libraries.clear()
        self._shared_module = None
        return super()._get_module_for_linking()


@cache
def _rule_library() -> _RuleLibrary:
    return _RuleLibrary(cpu_target.target_context.codegen(), "rules")


def register_rule(name: Callable[..., Any], body: Callable[..., Any], inline: bool) -> None:
    """Make compiled calls of `name` run `body`.

    Numba's own `overload` would compile `body` again for each kind of caller.
    """
    compile_progress.RULES[body] = False

    @cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        options = {"nopython": True, "forceinline": inline, "no_cpython_wrapper": True, **_OPTIONS}
        flags = cpu_target.options.parse_as_flags(compiler.Flags(), options)
        flags.no_compile = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        return _Compiler(*contexts, _rule_library(), arguments, None, flags, {}).compile_extra(body)

    @functools.wraps(body)
    def signature_for(*arguments: Any) -> Any:
        signature, compile_progress.RULES[body] = compiled(arguments).signature, True
        return signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.add_linking_libs([_rule_library()])
        return context.call_internal(builder, compiled(signature.args).fndesc, signature, arguments)

    type_callable(name)(lambda _: signature_for)
    lower_builtin(name, types.VarArg(types.Any))(call)


def dispatcher_for(function: Callable[..., Any]) -> Any:
    """Return a function that loads or compiles a kernel, and calls it. A failure of the cache costs only time."""
    compiled = numba.njit(nogil=True, pipeline_class=_Compiler, **_OPTIONS)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT
        return function
    folder = compile_cache.checked_folder(Path(inspect.getfile(function)))
    if folder is None:
        return compiled
    # Numba reads this setting only when caching is enabled, so restoring it leaves other libraries unaffected.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled.enable_caching()
    except RuntimeError:  # the folder cannot be written
        return compiled
    finally:
        numba.config.CACHE_DIR = usual
    stored = compiled._cache

    def load(signature: Any, context: Any) -> Any:
        """Load as Numba does, but without first importing all that it needs only to compile."""
        with suppress(OSError):
            return stored._load_overload(signature, context)

    stored.load_overload = load

    def guarded(*given: Any) -> Any:
        known = len(compiled.overloads)
        try:
            value = compiled(*given)
        except OSError:  # the code is compiled, but a full disk could not store it
            value = compiled(*given)
        if len(compiled.overloads) > known and compiled.stats.cache_misses:
            compile_cache.record_checksums(folder)
        return value

    return guarded


@contextmanager
def announcing_compiles(function: Callable[..., Any]) -> Iterator[None]:
    """Tell the user, once for each engine, if its kernel has to be compiled and not loaded from the cache."""
    package, found, _ = function.__module__.partition(".engine.")

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if found:
                compile_progress.ENGINES.add(package)
                compile_progress.announce(package)

        def on_end(self, _: object) -> None:
            pass

    try:
        with event.install_listener("numba:compile", Listener()):
            yield
    finally:
        compile_progress.ENGINES.discard(package)
