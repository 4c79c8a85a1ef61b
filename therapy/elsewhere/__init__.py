"""What she takes to her district's systems: text to copy, and the flat service sheet."""
