"""The HTTP API and the console. Each route parses, calls one function, and replies."""
