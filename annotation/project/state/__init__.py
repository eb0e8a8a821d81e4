"""What a project stores, and the outcomes and batches computed from it. Uses no other folder of `project`."""
