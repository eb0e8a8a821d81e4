"""The parts of `benchmarks/speed.py`. Each benchmark is a function that yields figures, with their targets."""
