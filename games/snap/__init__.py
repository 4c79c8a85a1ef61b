"""Snap: flip in turn, and be the first to call when two piles show the same rank."""

from games.snap.game import Snap
from games.snap.settings import SnapSettings

__all__ = ["Snap", "SnapSettings"]
