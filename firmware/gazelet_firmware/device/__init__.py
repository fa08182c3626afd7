"""The one device loop, and the services that it runs."""
