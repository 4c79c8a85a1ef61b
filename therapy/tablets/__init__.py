"""Getting a tablet connected: certificates, addresses and the home screen."""
