# IGND against the two baselines of its analyses, on SQuAD's sentences. Every run sees the same examples.
settings:
  training_questions: 28800
  max_steps: 900
  batch_size: 32
  validation_questions: 500
  beam_size: 1
runs:
  - {name: ignd, model: ignd, preset: squad}
  - {name: nqg++, model: nqg++, preset: squad}
  - {name: graph2seq, model: graph2seq, preset: squad, checkpoint: last}
  # nqg++ reads no BERT, so this row shows IGND's lead without it.
  - {name: no-bert, model: ignd, preset: squad, settings: {contextual_model: null}}
