# Chai & Wan (2020), Table 2: the dual-graph model against its baselines, each with the same time.
settings:
  minutes: 10
runs:
  - {name: dual-graph, model: dual-graph, settings: {copy_words: false}}
  - {name: seq2seq, model: seq2seq}
  - {name: copynet, model: copynet}
