"""Users, roles and the clinic's settings."""
