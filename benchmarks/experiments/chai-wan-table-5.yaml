# Chai & Wan (2020), Table 5: the five ablations, made to the default model. Then what our own additions are worth.
runs:
  - {name: dual-graph, model: dual-graph}
  - {name: no-interaction, model: dual-graph, settings: {interaction: false}}
  - {name: uni-graph, model: dual-graph, settings: {passage_graph: false}}
  - {name: uni-heads, model: dual-graph, settings: {answer_heads: 0}}
  - {name: no-coarse-to-fine, model: dual-graph, settings: {coarse_to_fine: false}}
  - {name: non-autoregressive, model: dual-graph, settings: {group_answers: false}}
  - {name: no-copying, model: dual-graph, settings: {copy_words: false}}
  - name: no-additions  # the paper's mechanism, with the default's sizes, training and search
    model: dual-graph
    settings:
      answer_cue: false
      copy_words: false
      recurrent_memory: false
      keep_bias: 0
      answer_reach: 0
      selective_read: false
      word_shapes: false
      turn_cue: false
      lexical_output: false
