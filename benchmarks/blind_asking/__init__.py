"""A blind study of the questions that `sqg ask` writes about real documents: python -m benchmarks.blind_asking"""
