"""Large databases, made by copying a quarter that the demo's services wrote.

The copies have new ids and earlier dates. Their audit events no longer verify, which no page minds.
"""

import sqlite3
from contextlib import closing
from hashlib import blake2b

from django.apps import apps
from django.db import connection, models

QUARTER_DAYS = 91
QUARTERS_A_GOAL = 4


def _table(name):
    return apps.get_model("therapy", name)._meta.db_table


def _with_dependents(*names, without=()):
    """These models, and all that point at them."""
    found = [apps.get_model("therapy", name) for name in names]
    everything = apps.get_app_config("therapy").get_models(include_auto_created=True)
    others = [each for each in everything if each.__name__ not in without]
    for model in found:
        found += [
            other
            for other in others
            if other not in found
            and any(field.related_model is model for field in other._meta.concrete_fields)
        ]
    return found


def _renamed(old_id, tag):
    return old_id and blake2b(f"{old_id}{tag}".encode(), digest_size=16).hexdigest()


def _copy(db, copied, originals, tag, days=0, pointing=None):
    """Copies the rows that `originals` counted. `pointing` gives other tags for other models."""
    tags = dict.fromkeys(copied, tag) | (pointing or {})
    for model in copied:
        values = {}
        for field in model._meta.concrete_fields:
            column = f'"{field.column}"'
            if isinstance(field, models.AutoField):
                continue
            if field.is_relation:
                other = tags.get(field.related_model)
                values[column] = f"renamed({column}, {other})" if other else column
            elif isinstance(field, models.UUIDField):
                values[column] = f"renamed({column}, {tag})"
            elif isinstance(field, models.DateField):
                day = f"date(substr({column}, 1, 10), '-{days} days')"
                values[column] = f"{day} || substr({column}, 11)"
            elif field.name in ("username", "external_id"):
                values[column] = f"iif({column} = '', '', {column} || '-{tag}')"
            else:
                values[column] = column
        table = model._meta.db_table
        db.execute(
            f"INSERT INTO {table} ({', '.join(values)}) SELECT {', '.join(values.values())} "
            f"FROM {table} WHERE rowid <= {originals[model]}"
        )


def _count(db, counted):
    last = "SELECT coalesce(max(rowid), 0) FROM {}"
    return {model: db.execute(last.format(model._meta.db_table)).fetchone()[0] for model in counted}


def _lengthen_trail(db, times):
    events, length = _table("AuditEvent"), _table("TrailLength")
    columns = [row[1] for row in db.execute(f"PRAGMA table_info({events})") if row[1] != "sequence"]
    listed = ", ".join(f'"{column}"' for column in columns)
    (count,) = db.execute(f"SELECT max(sequence) FROM {events}").fetchone()
    for copy in range(1, times):
        db.execute(
            f"INSERT INTO {events} (sequence, {listed}) SELECT sequence + {copy * count}, {listed} "
            f"FROM {events} WHERE sequence <= {count}"
        )
    db.execute(f"UPDATE {length} SET events = {times * count}")


def _finish_copies(db, originals):
    """What is running or unsigned this week was dealt with long ago in the earlier quarters."""
    for name, change, unfinished in [
        ("Session", "ended_at = started_at", "ended_at IS NULL"),
        ("Participant", "locked_at = started_at", "locked_at IS NULL"),
        ("Note", "awaits_cosign = 0", "awaits_cosign"),
    ]:
        copied = f"rowid > {originals[apps.get_model('therapy', name)]}"
        db.execute(f"UPDATE {_table(name)} SET {change} WHERE {unfinished} AND {copied}")


def _opened(path):
    connection.close()
    db = sqlite3.connect(path)
    db.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000")
    db.create_function("renamed", 2, _renamed)
    return closing(db)


def upgrade():
    """Opening a kept folder has migrated it, which spares each of its copies that wait."""


def lengthen(path, years):
    """Every child is seen as often in each earlier quarter, with yearly goals and mandates."""
    visits = _with_dependents("Session", without=["BaselineMark"])
    goals = [each for each in _with_dependents("Goal") if each not in visits]
    goals.remove(apps.get_model("therapy", "BaselineMark"))
    mandates = _with_dependents("Mandate")
    quarters, year = 4 * years, QUARTERS_A_GOAL * QUARTER_DAYS

    def earlier(name, days):
        db.execute(f"UPDATE {_table(name)} SET starts_on = date(starts_on, '-{days} days')")

    with _opened(path) as db, db:
        originals = _count(db, visits + goals + mandates)
        for name in ("Goal", "Criterion", "Mandate"):
            earlier(name, year - QUARTER_DAYS)
        earlier("Slot", (quarters - 1) * QUARTER_DAYS)
        for age in range(1, years):
            _copy(db, goals + mandates, originals, -age, age * year)
        db.execute(
            f"UPDATE {_table('Mandate')} SET ends_on = date(starts_on, '+{year - 1} days') "
            f"WHERE rowid > {originals[mandates[0]]}"
        )
        db.execute(
            f"UPDATE {_table('Goal')} SET state = 'met', "
            f"closed_on = date(starts_on, '+{year} days') WHERE rowid > {originals[goals[0]]}"
        )
        for back in range(1, quarters):
            pointing = {goals[0]: -(back // QUARTERS_A_GOAL)}
            _copy(db, visits, originals, -back, back * QUARTER_DAYS, pointing)
        _finish_copies(db, originals)
        _lengthen_trail(db, quarters)


def widen(path, caseloads):
    """As many more therapists, each with a copy of the children and their histories."""
    copied = _with_dependents("User", "Client", without=["AuditEvent", "Skill", "Activity"])
    with _opened(path) as db, db:
        originals = _count(db, copied)
        for copy in range(1, caseloads):
            _copy(db, copied, originals, copy)
        _lengthen_trail(db, caseloads)
