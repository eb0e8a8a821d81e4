# Every system of Fei et al.'s Table 1, and one of their Table 2, on SQuAD's sentences. Each sees 28,800 examples.
settings:
  training_questions: 28800
  max_steps: 900
  batch_size: 32
  validation_questions: 500
  beam_size: 1
runs:
  - {name: ignd, model: ignd, preset: squad}
  - {name: nqg++, model: nqg++, preset: squad}
  - {name: mpqg, model: mpqg, preset: squad}
  - {name: position-aware, model: position-aware, preset: squad}
  - {name: maxout-pointer, model: maxout-pointer, preset: squad}
  - {name: ass2s, model: ass2s, preset: squad}
  - {name: to-the-point, model: to-the-point, preset: squad}
  - {name: qg-pg, model: qg-pg, preset: squad}
  - {name: semantic-matching, model: semantic-matching, preset: squad}
  - {name: recurrent-bert, model: recurrent-bert, preset: squad}
  - {name: syntactic-rules, model: syntactic-rules}
  # Their rewards come last, so the best checkpoint may precede them.
  - {name: qpp-qap, model: qpp-qap, preset: squad, checkpoint: last}
  - {name: graph2seq, model: graph2seq, preset: squad, checkpoint: last}
