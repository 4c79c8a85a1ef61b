"""Report week: who is due, commenting, finalizing, and printing a whole period."""
