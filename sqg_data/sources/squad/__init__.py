"""SQuAD: its builder, its reader, its layouts, and Zhou et al.'s sentence-level files. Uses no other source."""
