"""A computer that plays like a person. It is handed a seat's view, and never the game."""

from games.computer.pace import PACES, Plan
from games.computer.players import plan

__all__ = ["PACES", "Plan", "plan"]
