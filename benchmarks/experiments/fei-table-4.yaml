# Fei et al. (2021), Table 4, on SQuAD's sentences. Every run sees the same examples in the same order.
# The frozen BERT takes much of a CPU's step, so the other ablations are made to the run that has none.
settings:
  training_questions: 28800
  max_steps: 900
  batch_size: 32
  validation_questions: 500
  beam_size: 1
runs:
  - {name: no-bert, model: ignd, preset: squad, settings: {contextual_model: null}}
  - {name: ignd, model: ignd, preset: squad}
  - {name: no-relations, model: ignd, preset: squad, settings: {contextual_model: null, relations: false}}
  - {name: plain-decoder, model: ignd, preset: squad, settings: {contextual_model: null, decoder: plain}}
  - {name: fixed-tags, model: ignd, preset: squad, settings: {contextual_model: null, update_tags: false}}
  - {name: light-decoder, model: ignd, preset: squad, settings: {contextual_model: null, decoder: light}}
  - {name: neither, model: ignd, preset: squad, settings: {contextual_model: null, relations: false, decoder: plain}}
