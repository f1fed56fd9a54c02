"""The running room, on the event loop. It is the only layer that touches `room.Room`."""
