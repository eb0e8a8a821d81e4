# Chai & Wan (2020), Table 2: the dual-graph model against its baselines, each with the same time.
settings:
  minutes: 10
runs:
  - {name: dual-graph, model: dual-graph, settings: {copy_words: false}}
  - {name: seq2seq, model: seq2seq}
  - {name: copynet, model: copynet}
  - {name: corenqg, model: corenqg}
  - {name: vhred, model: vhred}
  - {name: hran, model: hran}
  - {name: redr, model: redr}
  - {name: corefnet, model: corefnet}
  # Not in the paper's table.
  - {name: maxout-pointer, model: maxout-pointer}
  - {name: ass2s, model: ass2s}
  - {name: pretrained, model: pretrained}
