"""A simulated room that streams faces over real sockets into the real daemon."""
