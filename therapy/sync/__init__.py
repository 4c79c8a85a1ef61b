"""The one door for the session screen's writes."""
