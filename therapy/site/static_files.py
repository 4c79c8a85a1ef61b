from typing import Any

from django.http import HttpRequest
from whitenoise.middleware import WhiteNoiseMiddleware


class StaticFiles(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Answers "not modified" for compressed files too.

    Compressing a file marks its ETag as weak, and WhiteNoise does not know its own tag in that
    form, so every page would fetch every file again.
    """

    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> Any:
        if tag := request.META.get("HTTP_IF_NONE_MATCH"):
            request.META["HTTP_IF_NONE_MATCH"] = tag.removeprefix("W/")
        return WhiteNoiseMiddleware.serve(static_file, request)
