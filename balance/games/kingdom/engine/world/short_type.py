"""The world's record under a short name.

Numba writes out the types of a function's arguments at every pass of its compiler. For a record of a thousand
fields, that alone adds several seconds to the compile.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic, models, overload, register_model


class WorldType(numba.types.Record):  # type: ignore[misc]
    def __init__(self, plain: Any) -> None:
        super().__init__(
            [(name, one._asdict()) for name, one in plain.fields.items()], plain.size, plain.aligned
        )
        self.name = "World"

    def __repr__(self) -> str:
        return "World"


register_model(WorldType)(models.RecordModel)


@intrinsic  # type: ignore[untyped-decorator]
def _renamed(_: Any, record: Any) -> Any:
    return WorldType(record)(record), lambda context, builder, signature, arguments: arguments[0]


def give_short_type(first_of: Callable[..., Any]) -> None:
    """Have kernels' calls of a function that takes an array's first record return it under the short name."""
    overload(first_of)(lambda worlds: lambda worlds: _renamed(worlds[0]))
