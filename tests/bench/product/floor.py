"""`deftdeck`, with two more views that do the least that the real ones must.

They run in the same server, on the same connections, ahead of all middleware.
"""

import sys
from functools import cache

from django.core.handlers.base import BaseHandler
from django.db import connection, models
from django.http import HttpResponse

from therapy import cli

WRITE, READ_AND_WRITE = "/floor/write/", "/floor/read-and-write/"


@cache
def row_model():
    class FloorRow(models.Model):  # noqa: DJ008
        text = models.CharField(max_length=40)

        class Meta:
            app_label = "bench"

    return FloorRow


def make_table():
    with connection.schema_editor() as editor:
        editor.create_model(row_model())


def _with_floor(get_response):
    def respond(handler, request):
        if request.path not in (WRITE, READ_AND_WRITE):
            return get_response(handler, request)
        if request.path == READ_AND_WRITE:
            row_model().objects.filter(pk=1).first()
        row_model().objects.create(text="floor")
        return HttpResponse("ok")

    return respond


if __name__ == "__main__":
    BaseHandler.get_response = _with_floor(BaseHandler.get_response)
    sys.exit(cli.main())
