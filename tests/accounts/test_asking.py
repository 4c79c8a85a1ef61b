from django.utils import timezone

from therapy.accounts.asking import UserWithClinic, clinic_of
from therapy.accounts.models import Clinic, User


def stored(row):
    values = (getattr(row, field.attname) for field in row._meta.concrete_fields)
    return [(type(value), value) for value in values], row._state.adding, row._state.db


def test_one_read_gives_the_user_and_clinic_that_querysets_give(
    assistant, django_assert_num_queries
):
    User.objects.update(last_login=timezone.now())
    Clinic.objects.update(hidden_assistance=["maximal"], bills_units=True)
    with django_assert_num_queries(1):
        user = UserWithClinic().get_user(assistant.pk)
        found = [stored(user), stored(clinic_of(user))]
    assert found == [stored(User.objects.get(pk=assistant.pk)), stored(Clinic.objects.get())]


def test_a_user_added_before_any_set_up_gets_the_default_settings(owner):
    Clinic.objects.all().delete()
    assert clinic_of(UserWithClinic().get_user(owner.pk)).idle_minutes == 15


def test_a_disabled_or_unknown_user_is_nobody(owner, child):
    User.objects.update(is_active=False)
    assert [UserWithClinic().get_user(key) for key in (owner.pk, child.pk)] == [None, None]
