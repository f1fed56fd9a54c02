"""What Seatwise needs from the machine: its clock, cores, ports and signals."""
