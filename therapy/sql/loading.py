"""Turns the rows of a compiled queryset into what the queryset would give, with less work a row.

It reads Django's compiler, which is not a public interface: tests compare it with the queryset.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, models
from django.db.models.base import ModelState

__all__ = ["Loader", "as_if_prefetched"]

Convert = Callable[[Any], Any]
# Related objects that are made already, by table and stored key.
Made = dict[tuple[object, object], models.Model]

# Most ids recur, in one page and in the next.
_uuid = lru_cache(maxsize=20_000)(UUID)
_decode = json.JSONDecoder().raw_decode


def as_if_prefetched(parent: Any, name: str, children: list[Any]) -> None:
    """Makes `parent.name.all()` give these, with no query."""
    related = getattr(parent, name).get_queryset()
    related._result_cache, related._prefetch_done = children, True
    vars(parent).setdefault("_prefetched_objects_cache", {})[name] = related


class Loader:
    def __init__(self, compiler: Any) -> None:
        self._converters = _converters(compiler)
        self._table = None
        if compiler.query.selected is None:
            self._table = _Table(compiler.klass_info, compiler, self._converters)
            self._annotations = list(compiler.annotation_col_map.items())
        self._width = compiler.col_count

    def load(self, stored: Sequence[Sequence[Any]]) -> list[Any]:
        if not self._table:
            return [tuple([self._value(row, at) for at in range(self._width)]) for row in stored]
        made: Made = {}
        found = [self._table.make(row, made) for row in stored]
        for name, at in self._annotations:
            for instance, row in zip(found, stored, strict=True):
                setattr(instance, name, self._value(row, at))
        return found

    def _value(self, row: Sequence[Any], at: int) -> Any:
        value, convert = row[at], self._converters.get(at)
        return convert(value) if convert and value is not None else value


class _Table:
    """One model's columns in a row, and the tables joined to it by `select_related`."""

    def __init__(self, described: Any, compiler: Any, converters: dict[int, Convert]) -> None:
        self.model, places = described["model"], described["select_fields"]
        self.names = [compiler.select[at][0].target.attname for at in places]
        self.columns = slice(places[0], places[-1] + 1)
        self.key = places[self.names.index(self.model._meta.pk.attname)]
        named = zip(self.names, places, strict=True)
        self.converters = [(name, converters[at]) for name, at in named if at in converters]
        self.joined = [
            (_Table(each, compiler, converters), each["local_setter"], each["remote_setter"])
            for each in described.get("related_klass_infos", ())
        ]

    def make(self, row: Sequence[Any], made: Made) -> models.Model:
        instance: models.Model = object.__new__(self.model)
        values = instance.__dict__ = dict(zip(self.names, row[self.columns], strict=True))
        for name, convert in self.converters:
            if (value := values[name]) is not None:
                values[name] = convert(value)
        state = instance._state = ModelState()
        state.adding, state.db, state.fields_cache = False, DEFAULT_DB_ALIAS, {}
        for table, link, link_back in self.joined:
            other = None
            if (key := row[table.key]) is not None:
                if (other := made.get((table, key))) is None:
                    other = made[table, key] = table.make(row, made)
                link_back(other, instance)
            link(instance, other)
        return instance


def _converters(compiler: Any) -> dict[int, Convert]:
    """By column. None of them is given a null."""
    columns = [column for column, *_rest in compiler.select[: compiler.col_count]]
    return {
        at: _converter(steps, column, compiler.connection)
        for at, (steps, column) in compiler.get_converters(columns).items()
    }


def _converter(steps: Sequence[Any], column: Any, database: Any) -> Convert:
    if isinstance(column.output_field, models.JSONField):
        return _json
    if [step.__name__ for step in steps] == ["convert_uuidfield_value"]:
        return _uuid
    if len(steps) == 1:
        return lambda value: steps[0](value, column, database)
    return lambda value: reduce(lambda last, step: step(last, column, database), steps, value)


def _json(text: str) -> Any:
    return {} if text == "{}" else [] if text == "[]" else _decode(text)[0]
