"""What projects and rating studies have in common: the database, people, task keys and deduplication.

Uses no other folder of `annotation`.
"""
