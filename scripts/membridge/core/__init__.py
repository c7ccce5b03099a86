"""Files, the clock, entries and the workspace: what every other room stands on.

The names here cost nothing at run time, where importing `typing` would slow every command.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any
    from typing import NamedTuple as NamedTuple

    Json = Any
else:
    from collections import namedtuple

    Json = object

    class _Fields(type):
        """Turns a class with annotated fields into a `namedtuple`, as `typing` does."""

        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            defaults = [body.pop(field) for field in fields if field in body]
            return type(name, (namedtuple(name, fields, defaults=defaults),), body)

    class NamedTuple(metaclass=_Fields):
        pass
