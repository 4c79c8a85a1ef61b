"""What is planned and what is owed: the weekly schedule, closures and mandates."""
