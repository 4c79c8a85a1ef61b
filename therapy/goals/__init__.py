"""Goals and their criteria."""
