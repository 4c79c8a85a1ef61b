"""Children and their care teams."""
