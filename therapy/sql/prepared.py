"""Querysets that are turned into SQL once, for the paths that every tap and move takes.

Django spends several times longer building a small query than the database does answering it.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

__all__ = ["by_ids"]

_Row = TypeVar("_Row", bound=models.Model)
_ID: "models.UUIDField[Any, Any]" = models.UUIDField()


class _Argument(models.Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=_ID)
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def by_ids(build: Callable[..., "models.QuerySet[_Row]"]) -> Callable[..., _Row | None]:
    """Makes `build`, a queryset of its arguments, return its one row or None.

    `build` runs once, with stand-ins, so it may only pass its arguments on to exact lookups.
    Each is a UUID, or text that is compared as it is.
    """

    @cache
    def compiled(count: int) -> tuple[Any, Any, str, Any]:
        queryset = build(*map(_Argument, range(count))).order_by()
        compiler = queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, fixed = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_rest in compiler.select])
        vars(compiler)["get_converters"] = lambda _columns: converters
        return queryset, compiler, sql, fixed

    @wraps(build)
    def find(*ids: Any) -> _Row | None:
        queryset, original, sql, fixed = compiled(len(ids))
        compiler = copy(original)
        compiler.connection = database = connections[DEFAULT_DB_ALIAS]  # each thread has its own
        given = [
            each if type(each) is str else _ID.get_db_prep_value(each, database) for each in ids
        ]
        values = [given[each.position] if type(each) is _Argument else each for each in fixed]
        compiler.as_sql = lambda: (sql, values)
        rows = queryset.all()
        rows.query.get_compiler = lambda using: compiler
        return next(iter(rows), None)

    return find
