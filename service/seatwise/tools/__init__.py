"""Tools that drive the same code as the daemon: the demo, doctor, evaluation and simulator."""
