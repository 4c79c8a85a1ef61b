"""Makes a form idempotent: sent twice, it adds one thing.

The page carries an id, which `refilled.js` keeps through Back. What each form added is stored
with it, in the same transaction. The template draws `{{ form.guard }}` at the top of the form.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest
from therapy.saving import values
from therapy.saving.models import Submission
from therapy.saving.refusals import show_refusal

_KEPT = timedelta(days=1)
Added = TypeVar("Added", bound=models.Model)


def add_once(
    request: SignedInRequest,
    form: forms.BaseForm,
    add: Callable[[], Added | None],
    *,
    among: models.QuerySet[Added],
    key: str = "pk",
    describe: Callable[[Added], str] = str,
    is_different: Callable[[Added], bool] = lambda earlier: False,
    edit_url: Callable[[Added, set[str]], str | None] = lambda earlier, changed: None,
) -> Added | None:
    """Calls `add` for a valid form, and returns what this or an earlier sending added.

    None means that the page is to be shown, with errors or with a question. She is asked when she
    comes back to a form and changes it, and when she fills in a new one just as before.

    `among` holds the additions that still stand, known by the UUID in `key`. `is_different` spares
    her the question when the form is plainly about something else. `edit_url`, given the names of
    the changed fields, is where this same form can be posted to correct the earlier addition.
    """
    another = _id_in(form, "another")
    sent_id = another or _id_in(form, "form_id")
    form_id = sent_id or uuid4()
    context: dict[str, Any] = {"form_id": form_id}
    form.guard = partial(render_to_string, "saving/add.html", context)  # type: ignore[attr-defined]
    if not form.is_bound:
        return None
    digests = {
        field.html_name: values.digest(request.POST, field)
        for field in form
        if not (field.is_hidden or isinstance(field.field.widget, forms.PasswordInput))
    }
    with transaction.atomic():
        form.is_valid()
        Submission.objects.filter(at__lt=timezone.now() - _KEPT).delete()
        sent = Submission.objects.filter(user=request.user, path=request.path).order_by("-at")
        alike = [
            each
            for each in sent
            if each.form_id == form_id or (each.digests == digests and not another)
        ]
        alike.sort(key=lambda each: (each.digests != digests, each.form_id != form_id))
        found = among.filter(**{f"{key}__in": [each.added_id for each in alike]})
        standing = {getattr(each, key): each for each in found}
        for each in alike:
            changed = {name for name in digests if digests[name] != each.digests.get(name)}
            earlier = standing.get(each.added_id)
            if not earlier or (changed and is_different(earlier)):
                continue
            if sent_id in (each.form_id, None) and not changed:
                messages.info(request, _("That was saved already, so it was not added again."))
                return earlier
            # Such as "this ID is taken", by the very thing that she is asked about.
            form.errors.clear()
            context |= {
                "earlier": describe(earlier),
                "is_changed": bool(changed),
                "edit_url": changed and edit_url(earlier, changed),
                "shown": json.dumps(each.digests),
                "another": uuid4(),
            }
            return None
        if added := _add(form, add):
            _remember(request, form_id, digests, added, key)
        return added


def _add(form: forms.BaseForm, add: Callable[[], Added | None]) -> Added | None:
    if form.is_valid():
        try:
            with transaction.atomic():
                return add()
        except ValidationError as refusal:
            show_refusal(form, refusal)
    return None


def _remember(
    request: SignedInRequest, form_id: UUID, digests: dict[str, str], added: models.Model, key: str
) -> None:
    ids = request.resolver_match.kwargs if request.resolver_match else {}
    form = {"form_id": form_id, "user_id": request.user.pk, "path": request.path}
    child = added.pk if added._meta.model_name == "client" else ids.get("client_id")
    Submission.objects.update_or_create(
        pk=values.keyed_digest([form, digests]),
        defaults={**form, "digests": digests, "added_id": getattr(added, key), "client_id": child},
    )


def _id_in(form: forms.BaseForm, name: str) -> UUID | None:
    with suppress(ValueError):
        return UUID(form.data.get(name, ""))
    return None
