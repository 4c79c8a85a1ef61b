"""The annual review: present levels, test scores and next year's goals."""
