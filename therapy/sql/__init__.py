"""Quicker ways to the database than the ORM's own, for taps, moves, imports and busy pages."""
