"""What play on the screen measures. See docs/play-measures.md."""
