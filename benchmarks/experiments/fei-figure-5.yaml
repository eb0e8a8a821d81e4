# Fei et al. (2021), Figure 5: the number of hops, in the encoder and the decoder alike, on SQuAD's sentences.
# With one -o folder for all the fei-*.yaml files, the run "ignd", which has 4 hops, is trained once.
settings:
  training_questions: 28800
  max_steps: 900
  batch_size: 32
  validation_questions: 500
  beam_size: 1
runs:
  - {name: ignd, model: ignd, preset: squad}
  - {name: 1-hop, model: ignd, preset: squad, settings: {hops: 1}}
  - {name: 2-hops, model: ignd, preset: squad, settings: {hops: 2}}
  - {name: 3-hops, model: ignd, preset: squad, settings: {hops: 3}}
  - {name: 6-hops, model: ignd, preset: squad, settings: {hops: 6}}
