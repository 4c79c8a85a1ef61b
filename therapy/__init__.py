"""The Deftdeck web application. Only `therapy.stats` is offered as a library."""

__all__: list[str] = []
