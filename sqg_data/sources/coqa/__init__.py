"""CoQA: its builder, its reader, its two layouts and its download. Also reads `turn_table` and `export_lines`."""
