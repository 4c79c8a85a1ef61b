"""Builds a long query once, and runs it afresh each time. No row is ever kept."""

from collections.abc import Callable
from functools import lru_cache, wraps
from threading import get_ident
from typing import Any, Self, TypeVar, TypeVarTuple

from django.db import models
from django.utils import timezone

from therapy.db import plain

_Arguments = TypeVarTuple("_Arguments")
_Query = TypeVar("_Query", bound="models.QuerySet[Any, Any]")
_KEPT = 64


def built_once(build: Callable[[*_Arguments], _Query]) -> Callable[[*_Arguments], _Query]:
    """The query may depend only on its arguments, which are ids and dates, and on `Present`."""

    # Each thread has its own, because compiling a query changes its subqueries for a moment.
    @lru_cache(_KEPT)
    def kept(_thread: int, *arguments: Any) -> Any:
        return build(*arguments)

    @wraps(build)
    def fresh(*arguments: *_Arguments) -> _Query:
        query: _Query = kept(get_ident(), *arguments).all()
        return query

    return fresh


class CompiledOnce(models.Func):
    """A long annotation of a `built_once` query, whose SQL is kept too.

    It must not depend on the clock or the time zone: no `Present`, and no access check.
    """

    _compiled: tuple[str, Any] | None = None

    def copy(self) -> Self:
        clone = super().copy()
        clone._compiled = None  # a copy may give its tables other names
        return clone

    def as_sql(self, compiler: Any, connection: Any, *_args: Any, **_options: Any) -> Any:
        if self._compiled is None:
            self._compiled = compiler.compile(*self.get_source_expressions())
        sql, params = self._compiled
        return sql, list(params)


class Present(models.Expression):
    """`timezone.now()`, read whenever the query runs."""

    def __init__(self) -> None:
        super().__init__(models.DateTimeField())

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", plain.parameters(timezone.now())
