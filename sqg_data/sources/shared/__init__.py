"""What several readers need: locating evidence, and cutting out an answer's sentence. Uses no source."""
