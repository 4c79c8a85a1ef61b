"""Querysets that are turned into SQL once, for taps, moves and the pages that she opens most.

Django spends several times longer building a small query than the database does answering it.
"""

from collections.abc import Callable
from datetime import date
from functools import cache, wraps
from itertools import starmap
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

from therapy.sql.loading import Loader

__all__ = ["row", "rows"]

_Arguments = ParamSpec("_Arguments")
_Row = TypeVar("_Row")
_ID: "models.UUIDField[Any, Any]" = models.UUIDField()
_DAY: "models.DateField[Any, Any]" = models.DateField()


class _StandIn(models.Expression):
    def __init__(self, position: int, kind: type) -> None:
        super().__init__(output_field=_DAY if kind is date else _ID)
        self.position, self.kind = position, kind

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"(<list {self.position}>)" if self.kind is list else "%s", [self]


def rows(
    build: Callable[_Arguments, "models.QuerySet[Any, _Row]"],
) -> Callable[_Arguments, list[_Row]]:
    """Makes `build`, which returns a queryset of models or of `values_list`, return its rows.

    `build` runs once, with stand-ins, so it may only pass its arguments on to lookups. Each is
    positional: a UUID, a model, a date, text that is compared as it is, or a list of ids for `in`.
    Rows that point at the same related row share one object for it.
    """

    @cache
    def compiled(kinds: tuple[type, ...]) -> tuple[str, Any, Loader]:
        untyped: Any = build
        queryset = untyped(*starmap(_StandIn, enumerate(kinds)))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        return *compiler.as_sql(), Loader(compiler)

    @wraps(build)
    def find(*arguments: Any) -> list[_Row]:
        sql, fixed, loader = compiled(tuple(map(_kind, arguments)))
        database, given = connections[DEFAULT_DB_ALIAS], []
        for position, argument in enumerate(arguments):
            if is_list := isinstance(argument, list):
                # Nothing is in a list of one null, and PostgreSQL refuses an empty one.
                argument = argument or [None]
                sql = sql.replace(f"<list {position}>", ", ".join(["%s"] * len(argument)))
            given.append(
                [_as_stored(one, database) for one in (argument if is_list else [argument])]
            )
        values: list[Any] = []
        for each in fixed:
            values += given[each.position] if type(each) is _StandIn else [each]
        with database.cursor() as cursor:
            cursor.execute(sql, values)
            return loader.load(cursor.fetchall())

    return find  # type: ignore[return-value]


def row(
    build: Callable[_Arguments, "models.QuerySet[Any, _Row]"],
) -> Callable[_Arguments, _Row | None]:
    """Like `rows`, for a queryset of one row or none."""
    find = rows(build)

    @wraps(build)
    def first(*arguments: _Arguments.args, **none: _Arguments.kwargs) -> _Row | None:
        return next(iter(find(*arguments, **none)), None)

    return first


def _kind(argument: Any) -> type:
    return date if isinstance(argument, date) else list if isinstance(argument, list) else str


def _as_stored(value: Any, database: Any) -> Any:
    if type(value) is str:
        return value
    if isinstance(value, date):
        return _DAY.get_db_prep_value(value, database)
    return _ID.get_db_prep_value(getattr(value, "pk", value), database)
