"""Her set-up page, the child's board, and the way out of child mode."""
