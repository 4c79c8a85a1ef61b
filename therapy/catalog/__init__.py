"""Skills, activities and the scales of help."""
