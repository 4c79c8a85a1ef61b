"""A report as a web page. Include "reports/web/body.html" with `context_for`'s result."""

from typing import Any

from therapy.reports.subject import Subject

__all__ = ["context_for"]


def context_for(subject: Subject, *, links: bool = True) -> dict[str, Any]:
    return {"report": {"subject": subject, "links": links}}
