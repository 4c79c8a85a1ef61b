"""The arithmetic behind every figure, in exact fractions and with no Django."""

__all__: list[str] = []
