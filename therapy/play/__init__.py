"""On-screen games, their measures and child mode."""
