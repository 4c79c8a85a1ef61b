"""Long work, done outside the request that asked for it."""
