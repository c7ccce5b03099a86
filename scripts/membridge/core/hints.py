"""Type names that cost nothing at run time: importing `typing` would slow every command."""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any
    from typing import NamedTuple as NamedTuple

    Json = Any
else:
    from operator import itemgetter

    Json = object

    class NamedTuple(tuple):
        """Stands in for `typing.NamedTuple`, and leaves the checking of arguments to mypy.

        `namedtuple` compiles code for each class, which would take a tenth of our start-up.
        """

        def __init_subclass__(cls):
            cls._fields = tuple(cls.__annotations__)
            cls._defaults = tuple(map(vars(cls).get, cls._fields))
            for i, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(i)))

        def __new__(cls, *values, **named):
            made = tuple.__new__(cls, values + cls._defaults[len(values) :])
            return made._replace(**named) if named else made

        def _replace(self, **named):
            values = list(self)
            for name, value in named.items():
                values[self._fields.index(name)] = value
            return tuple.__new__(type(self), values)

        def _asdict(self):
            return dict(zip(self._fields, self))
