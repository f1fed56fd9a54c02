"""The preflight: each check looks at one part of an installation."""
