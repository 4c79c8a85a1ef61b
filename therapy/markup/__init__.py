"""Quicker links and dates than Django's own, for pages that show a hundred of them."""
