"""The commands of `sqg`, one module each. They parse arguments and print; any other folder may do the work."""
