"""Sessions, attendance, results, and a goal's progress from them."""
