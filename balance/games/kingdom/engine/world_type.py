"""The world as Numba's rules see it: the same record, under a short name.

Numba writes out the types of a function's arguments at every pass of its compiler. For a record of a
thousand fields, that alone adds several seconds to the compile.
"""

from typing import Any

import numba
from numba.extending import intrinsic, models, overload, register_model

from balance.core.compile import Record, Records
from balance.games.kingdom.engine.state import WORLD


class WorldType(numba.types.Record):  # type: ignore[misc]
    def __init__(self) -> None:
        plain = numba.from_dtype(WORLD)
        super().__init__(
            [(name, one._asdict()) for name, one in plain.fields.items()], plain.size, plain.aligned
        )
        self.name = "World"

    def __repr__(self) -> str:
        return "World"


register_model(WorldType)(models.RecordModel)


def world_of(worlds: Records) -> Record:
    """The one world in the array that a kernel is given."""
    return worlds[0]


@intrinsic  # type: ignore[untyped-decorator]
def _renamed(_: Any, record: Any) -> Any:
    return WorldType()(record), lambda context, builder, signature, arguments: arguments[0]


@overload(world_of)
def _compiled_world_of(worlds):  # type: ignore[no-untyped-def]
    return lambda worlds: _renamed(worlds[0])
