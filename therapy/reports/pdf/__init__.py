"""What every kind of PDF shares: fonts, text, building blocks and the page frame."""
