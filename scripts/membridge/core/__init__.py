"""Files, the clock, entries and the workspace: what every other room stands on.

The names here cost nothing at run time, where importing `typing` would slow every command.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any
    from typing import NamedTuple as NamedTuple

    Json = Any
else:
    from collections import _tuplegetter  # the field of a `namedtuple`, in C

    Json = object

    class _Fields(type):
        """Turns annotations into fields, without the `eval` that `namedtuple` runs for each class.

        From 3.14 on, a module needs `from __future__ import annotations` for them to be seen.
        """

        def __new__(cls, name, bases, body):
            fields = tuple(body.get("__annotations__", ()))
            defaults = {field: body[field] for field in fields if field in body}
            body |= {field: _tuplegetter(at, None) for at, field in enumerate(fields)}
            body |= {"__slots__": (), "_fields": fields, "_field_defaults": defaults}
            return super().__new__(cls, name, bases, body)

    class NamedTuple(tuple, metaclass=_Fields):
        def __new__(cls, *values, **named):
            if named or len(values) != len(cls._fields):
                for field in cls._fields[len(values) :]:
                    values += (named.pop(field) if field in named else cls._field_defaults[field],)
                if named or len(values) > len(cls._fields):
                    raise TypeError(f"{cls.__name__} takes {cls._fields}")
            return tuple.__new__(cls, values)

        def _replace(self, **changed):
            new = tuple.__new__(type(self), map(changed.pop, self._fields, self))
            return type(self)(*new, **changed) if changed else new  # which refuses what is left

        def _asdict(self):
            return dict(zip(self._fields, self))
