# Chai & Wan (2020), Table 2: the dual-graph model against its baselines, each for its default epochs or ten minutes.
settings:
  minutes: 10
runs:
  # These fill the cache of parses and pronouns, which would otherwise use up those models' minutes.
  - {name: corenqg-cache, model: corenqg, score: false, settings: {minutes: null, max_steps: 1}}
  - {name: corefnet-cache, model: corefnet, score: false, settings: {minutes: null, max_steps: 1}}
  - {name: ass2s-cache, model: ass2s, score: false, settings: {minutes: null, max_steps: 1}}
  - {name: dual-graph-no-copy, model: dual-graph, settings: {copy_words: false}}
  - name: seq2seq
    model: seq2seq
    # The dual-graph model starts from these vectors, so every baseline must.
    settings: &vectors {word_vectors: "hf:distilbert/distilbert-base-uncased", freeze_word_vectors: true}
  - {name: copynet, model: copynet, settings: *vectors}
  - {name: corenqg, model: corenqg, settings: *vectors}
  - {name: vhred, model: vhred, settings: *vectors}
  - {name: hran, model: hran, settings: *vectors}
  - {name: redr, model: redr, settings: *vectors, checkpoint: last}
  - {name: corefnet, model: corefnet, settings: *vectors}
  # Not in the paper's table.
  - {name: maxout-pointer, model: maxout-pointer, settings: *vectors}
  - {name: ass2s, model: ass2s, settings: *vectors}
  - {name: dual-graph-copy, model: dual-graph}  # the default
  - {name: pretrained, model: pretrained, preset: small}
