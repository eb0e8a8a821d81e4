"""What several readers need: locating evidence, cutting out a sentence, and telling layouts apart. Uses no source."""
