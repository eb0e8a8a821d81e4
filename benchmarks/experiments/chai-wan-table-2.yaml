# Chai & Wan (2020), Table 2: the dual-graph model against its baselines, each for its default epochs or ten minutes.
settings:
  minutes: 10
runs:
  # These fill the cache of parses and pronouns, which would otherwise use up those models' minutes.
  - {name: corenqg-cache, model: corenqg, score: false, settings: {minutes: null, max_steps: 1}}
  - {name: corefnet-cache, model: corefnet, score: false, settings: {minutes: null, max_steps: 1}}
  - {name: ass2s-cache, model: ass2s, score: false, settings: {minutes: null, max_steps: 1}}
  - {name: dual-graph, model: dual-graph, settings: {copy_words: false}}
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
  - {name: pretrained, model: pretrained, preset: small}
