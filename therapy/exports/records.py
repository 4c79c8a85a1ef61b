"""One table for each model. A field is exported only if the dictionary lists it.

A dictionary entry has the `model`, what it is `about`, and its `columns` with their meanings. A
column is a field, a lookup such as session__date, or a key in JSON such as sections.plan. It may
also have:

    child       the lookup of the one child that a row is about
    shared      the lookup of the several children that a row is about
    owner       the lookup of the user whom alone it is shown to
    childless   the lookup of the user whose export holds a row that is about no child
    audience    the least `Reach` that has the table
    whole_only, clinic_only    columns that a lesser reach leaves out
    screened    the lookup that says whether its signer was asked about other children's names
    empty_unless    for a column, the one that says whether it holds a real value
    order       how the rows are sorted
    left_out    each field that is not exported, with the reason
"""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import models
from django.db.models import Q, QuerySet

from therapy.accounts.models import User
from therapy.audit.models import AuditEvent, ListedChild
from therapy.catalog.models import Activity, Skill
from therapy.clients.stored_text import typed_fields
from therapy.exports.scope import Reach, Scope
from therapy.exports.tables import Column, ExportTable, entries_in

_CHILD = "client_uuid"
_FIELD_NAMES = {"uuid": "id", "visit_id": "participant_id", _CHILD: "client_id"}
_TYPES: dict[type, str] = {
    models.UUIDField: "id",
    models.BooleanField: "true or false",
    models.DateTimeField: "moment",
    models.DateField: "date",
    models.TimeField: "time",
    models.DecimalField: "number",
    models.IntegerField: "whole number",
    models.JSONField: "JSON",
    models.ForeignKey: "id",
}


def record_entries() -> dict[str, dict[str, Any]]:
    return entries_in("children") | entries_in("sessions") | entries_in("clinic")


def field_of(model: type[models.Model], column: str) -> Any:
    *through, name = _lookup(column).split("__")
    for step in through:
        model = model._meta.get_field(step).related_model  # type: ignore[assignment]
    return model._meta.get_field(name)


class Records:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._users_named: set[UUID] = set()

    def tables(self) -> list[ExportTable]:
        return [
            self._table(name, entry)
            for name, entry in record_entries().items()
            if self._has(entry.get("audience", "child"), entry["model"])
        ]

    def _has(self, audience: str, model: str) -> bool:
        # On the command line, a child's record comes with the child's part of the trail.
        is_trail = model == AuditEvent.__name__ and not self._scope.viewer
        return is_trail or self._scope.reach >= Reach[audience.upper()]

    def _table(self, name: str, entry: dict[str, Any]) -> ExportTable:
        model, reach = apps.get_model("therapy", entry["model"]), self._scope.reach
        hidden = [
            *(entry.get("whole_only", []) if reach < Reach.WHOLE else []),
            *(entry.get("clinic_only", []) if reach < Reach.CLINIC else []),
        ]
        listed = {key: meaning for key, meaning in entry["columns"].items() if key not in hidden}
        common = entries_in("common")["meanings"]
        columns = [_column(model, key, meaning or common[key]) for key, meaning in listed.items()]
        if _names_its_child(entry):
            columns.insert(0, Column(_CHILD, "id", common[_CHILD]))
        return ExportTable(name, entry["about"], columns, self._rows(model, entry, list(listed)))

    def _rows(
        self, model: type[models.Model], entry: dict[str, Any], keys: list[str]
    ) -> Iterator[list[object]]:
        child, screened = entry.get("child", ""), entry.get("screened", "")
        cells = [(_lookup(key), key.split(".")[1:]) for key in keys]
        if _names_its_child(entry):
            cells.insert(0, (child, []))
        lookups = list(dict.fromkeys([*dict(cells), *filter(None, [child, screened])]))
        fields = {name: field_of(model, name) for name in dict(cells)}
        typed = [name for name, each in fields.items() if each.name in typed_fields(each.model)]
        users = [key for key in keys if field_of(model, key).related_model is User]
        order = entry.get("order", model._meta.ordering or [])
        found = self._in_scope(model, entry).order_by(*order, "pk").values(*lookups)
        for row in found.iterator(chunk_size=200):
            is_ours = issubclass(model, Skill | Activity) and not model(slug=row["slug"]).is_own
            if typed and not is_ours and (others := self._scope.outsiders(row.get(child))):
                for name in typed:
                    row[name] = others.hidden_in_field(
                        name, row[name], screened=bool(row.get(screened))
                    )
            for name, flag in entry.get("empty_unless", {}).items():
                row[name] = row[name] if row[flag] else None
            self._users_named.update(row[name] for name in users if row[name])
            yield [_inside(row[lookup], path) if path else row[lookup] for lookup, path in cells]

    def _in_scope(self, model: type[models.Model], entry: dict[str, Any]) -> QuerySet[Any]:
        scope, rows = self._scope, model._default_manager.all()
        if scope.is_whole:
            return rows
        if scope.viewer and "owner" in entry:
            rows = rows.filter(**{entry["owner"]: scope.viewer})
        if "child" in entry:
            wanted = Q(**{f"{entry['child']}__in": scope.clients})
            if "childless" in entry and not scope.client_id:
                wanted |= Q(**{entry["child"]: None, entry["childless"]: scope.viewer})
            return rows.filter(wanted)
        if "shared" in entry:
            about_them = Q(**{f"{entry['shared']}__in": scope.clients})
            return rows.filter(pk__in=model._default_manager.filter(about_them))
        if model is AuditEvent and scope.client_id:
            lists = ListedChild.objects.filter(client_id=scope.client_id).values("listing")
            return rows.filter(Q(client_id=scope.client_id) | Q(listing__in=lists))
        if model is User and scope.reach < Reach.CLINIC:
            return rows.filter(pk__in=list(self._users_named))
        return rows


def _names_its_child(entry: dict[str, Any]) -> bool:
    return str(entry.get("child", "id")) != "id"


def _lookup(column: str) -> str:
    return _FIELD_NAMES.get(column, column.partition(".")[0])


def _inside(value: Any, path: list[str]) -> object:
    for key in path:
        value = value.get(key) if value else None
    return value


def _column(model: type[models.Model], key: str, meaning: str) -> Column:
    field, name = field_of(model, key), key.rpartition(".")[2].rpartition("__")[2]
    kind = next((word for each, word in _TYPES.items() if isinstance(field, each)), "text")
    values = "; ".join(f"{value}: {label}" for value, label in field.flatchoices)
    return Column(name, "text" if "." in key else kind, meaning, values)
