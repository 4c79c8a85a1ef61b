"""The admin's pages. They show names and what was done, never what a record says."""
