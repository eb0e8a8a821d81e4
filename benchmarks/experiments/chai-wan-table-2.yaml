# Chai & Wan (2020), Table 2: the dual-graph model against its baselines, each for its default epochs.
# All get the word vectors, the label smoothing and the search that are the dual-graph model's defaults.
settings:
  word_vectors: "hf:distilbert/distilbert-base-uncased"
  freeze_word_vectors: true
  embedding_size: 256
  label_smoothing: 0.1
  beam_size: 4
  length_penalty: 1.5
  no_repeat_ngram: 1
runs:
  - {name: dual-graph, model: dual-graph}
  - {name: seq2seq, model: seq2seq}
  - {name: copynet, model: copynet}
  - {name: corenqg, model: corenqg}
  - {name: vhred, model: vhred}
  - {name: hran, model: hran}
  - {name: redr, model: redr, checkpoint: last}
  - {name: corefnet, model: corefnet}
  # Not in the paper's table.
  - {name: maxout-pointer, model: maxout-pointer}
  - {name: ass2s, model: ass2s}
