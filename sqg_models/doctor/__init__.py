"""`sqg doctor`: what is installed, and whether every model works on a device. Only the trials need torch."""
