"""Makes PDFs and reads them back."""

from datetime import date
from io import BytesIO

from pypdf import PdfReader

from therapy.reports.services import make_pdf
from therapy.reports.subject import Subject

START, END = date(2025, 9, 1), date(2025, 11, 30)


def report(*clients, start=START, end=END, kind="progress", **choices):
    subjects = [Subject(client=client, start=start, end=end, **choices) for client in clients]
    return make_pdf(kind, subjects)


def pages_of(content):
    """Each page's text, with every run of white space as one space."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(content)).pages]


def text_of(*clients, **choices):
    return " ".join(pages_of(report(*clients, **choices).content))
