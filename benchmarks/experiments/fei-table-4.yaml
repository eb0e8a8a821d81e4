# Fei et al. (2021), Table 4, on SQuAD's sentences. Every run sees the same examples in the same order.
settings:
  max_steps: 900
  batch_size: 32
  validation_questions: 500
runs:
  - {name: ignd, model: ignd, preset: squad}
  - {name: no-bert, model: ignd, preset: squad, settings: {contextual_model: null}}
  - {name: no-relations, model: ignd, preset: squad, settings: {relations: false}}
  - {name: plain-decoder, model: ignd, preset: squad, settings: {decoder: plain}}
  - {name: no-relations-plain-decoder, model: ignd, preset: squad, settings: {relations: false, decoder: plain}}
  # Not in the paper's table: the form of the authors' release.
  - {name: light-decoder, model: ignd, preset: squad, settings: {decoder: light}}
