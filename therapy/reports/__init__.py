"""PDFs and charts."""
