"""A refusal that belongs to no one field is shown once, however the page lays its fields out."""

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from therapy.catalog.models import Skill


@pytest.mark.parametrize("route", ["skill-add", "activity-add"])
def test_a_childs_name_in_the_catalog_is_refused_in_words(signed_in, owner, child, route):
    typed = {"name": f"Pegs for {child}", "skills": Skill.objects.first().pk}
    assert signed_in(owner).post(reverse(route), typed).text.count("is a child’s name") == 1


def test_a_refused_handover_says_why(signed_in, admin, owner, outsider, child, monkeypatch):
    def refuse(**_arguments):
        raise ValidationError("Not today.")

    monkeypatch.setattr("therapy.clients.views.care_teams.hand_over", refuse)
    typed = {"successor": outsider.pk, "clients": child.pk}
    page = signed_in(admin).post(reverse("user-handover", args=[owner.pk]), typed)
    assert page.text.count("Not today.") == 1
