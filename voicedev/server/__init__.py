"""Running the server: its processes, its broker, HTTPS, and limits on clients."""
