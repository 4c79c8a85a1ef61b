from datetime import date

from tests import build
from therapy.reports.charts import chart_image
from therapy.sessions.progress import client_progress


def test_alt(owner, child, goal):
    assert (
        "Not observed"
        in chart_image(client_progress(child, date(2025, 1, 1), date(2025, 3, 31))[0]).alt
    )
    build.past_visit(owner, child, date(2025, 2, 3), goal=goal, successes=4, trials=5)
    assert (
        "4/5 (80%) on Feb 3, 2025"
        in chart_image(client_progress(child, date(2025, 1, 1), date(2025, 3, 31))[0]).alt
    )
