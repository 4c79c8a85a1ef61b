"""Screens that join several features."""
