# The default dual-graph model against copynet, with the same word vectors and the same search.
seeds: [1, 2, 3]
settings:
  word_vectors: "hf:distilbert/distilbert-base-uncased"
  freeze_word_vectors: true
  beam_size: 4
  length_penalty: 1.5
  no_repeat_ngram: 1
runs:
  - {name: dual-graph, model: dual-graph}
  - name: copynet-tuned
    model: copynet
    # The best of the settings tried on validation.
    settings: {embedding_size: 256, label_smoothing: 0.1, consistency_weight: 1, epochs: 16}
  - {name: copynet, model: copynet}
