"""Every record as tables."""
