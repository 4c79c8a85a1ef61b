"""Settings, URLs, the server and the demo."""
