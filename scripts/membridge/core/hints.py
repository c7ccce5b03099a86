"""Type names that cost nothing at run time: importing `typing` would slow every command."""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any
    from typing import NamedTuple as NamedTuple

    Json = Any
else:
    from collections import namedtuple

    Json = object

    class _Fields(type):
        def __new__(cls, name, bases, members):
            if not bases:
                return super().__new__(cls, name, bases, members)
            fields = members["__annotations__"]
            defaults = [members.pop(field) for field in fields if field in members]
            return type(name, (namedtuple(name, fields, defaults=defaults),), members)

    class NamedTuple(metaclass=_Fields):
        """Stands in for `typing.NamedTuple`."""
