"""The dataset folder: its files, manifest, card and statistics, its reader and its writer. Uses `io`."""
