"""Builds a long query once, and runs it afresh each time. No row is ever kept."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache, wraps
from threading import get_ident
from typing import Any, Self, TypeVar, TypeVarTuple

from django.db import models
from django.utils import timezone

from therapy.db import plain

_Arguments = TypeVarTuple("_Arguments")
_Query = TypeVar("_Query", bound="models.QuerySet[Any, Any]")
_KEPT = 64
_READ_LATER = object()
_is_keeping = ContextVar("is_keeping", default=False)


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
    """A long annotation or condition of a `built_once` query, whose SQL is kept too.

    It must not depend on the time zone, or refer to a query around its own.
    """

    _is_resolved = False
    _compiled: tuple[str, Any] | None = None

    def resolve_expression(self, *args: Any, **options: Any) -> Self:
        # A condition is resolved again whenever its query runs, which would copy it.
        if self._is_resolved:
            return self
        resolved = super().resolve_expression(*args, **options)
        resolved._is_resolved = True
        return resolved

    def copy(self) -> Self:
        clone = super().copy()
        clone._compiled = None  # a copy may give its tables other names
        return clone

    def as_sql(self, compiler: Any, connection: Any, *_args: Any, **_options: Any) -> Any:
        if self._compiled is None:
            token = _is_keeping.set(True)
            try:
                self._compiled = compiler.compile(*self.get_source_expressions())
            finally:
                _is_keeping.reset(token)
        sql, params = self._compiled
        return sql, [present() if each is _READ_LATER else each for each in params]


def pk_among(ids: "models.QuerySet[Any, Any]") -> CompiledOnce:
    """The condition `pk__in=ids`, for a long query of ids."""
    return CompiledOnce(models.Q(pk__in=ids), output_field=models.BooleanField())


class Present(models.Expression):
    """`timezone.now()`, read whenever the query runs."""

    def __init__(self) -> None:
        super().__init__(models.DateTimeField())

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [present()]


def present() -> Any:
    """`timezone.now()` as a parameter of SQL. SQL that is kept gets a blank to fill in."""
    return _READ_LATER if _is_keeping.get() else plain.parameters(timezone.now())[0]
