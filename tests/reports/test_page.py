from django.urls import reverse


def test_page_is_for_the_care_team_only(child, owner, assistant, outsider, signed_in):
    url = reverse("report", args=[child.pk])
    codes = [signed_in(user).get(url).status_code for user in (owner, assistant, outsider)]
    assert codes == [200, 200, 404]
