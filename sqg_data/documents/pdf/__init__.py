"""Reading a PDF, which holds only glyphs at positions: lines, columns and paragraphs are all inferred."""
