"""Every rule on changing, merging, exporting and erasing people.

Commands and HTTP routes call the same functions here. Each waits on the disk, and writes its own
line to the audit log.
"""
