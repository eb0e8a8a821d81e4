# Whether the dual-graph model gains more from data than copynet does: each first trains on SQuAD's paragraphs.
#   sqg-data build-from-squad train-v1.1.json -o squad-dataset \
#     --exclude sqg-dataset --validation-share 0.02 --test-share 0
# The default shares would leave under 75,000 training questions. benchmarks/pretraining.py plots the result.
seeds: [1, 2]
settings:
  word_vectors: "hf:distilbert/distilbert-base-uncased"
  freeze_word_vectors: true
  embedding_size: 256
  label_smoothing: 0.1
  beam_size: 4
  length_penalty: 1.5
  no_repeat_ngram: 1
runs:
  - {name: dual-graph, model: dual-graph}
  - {name: copynet-tuned, model: copynet, settings: {consistency_weight: 1, epochs: 16}}

  - &dual-graph-on-squad
    name: dual-graph-squad-8k
    model: dual-graph
    dataset: squad-dataset
    score: false
    seeds: [1]
    settings: &8k
      training_questions: 8000
      epochs: 3
      question_vocabulary_size: 2000
      validation_questions: 500
      dropout: 0.1
  - {<<: *dual-graph-on-squad, name: dual-graph-squad-25k, settings: &25k {<<: *8k, training_questions: 25000}}
  - {<<: *dual-graph-on-squad, name: dual-graph-squad-75k, settings: &75k {<<: *8k, training_questions: 75000}}
  - {<<: *dual-graph-on-squad, name: copynet-squad-8k, model: copynet}
  - {<<: *dual-graph-on-squad, name: copynet-squad-25k, model: copynet, settings: *25k}
  - {<<: *dual-graph-on-squad, name: copynet-squad-75k, model: copynet, settings: *75k}

  - &dual-graph {name: dual-graph-8k, model: dual-graph, init: dual-graph-squad-8k, settings: {epochs: 12, dropout: 0.3}}
  - {<<: *dual-graph, name: dual-graph-25k, init: dual-graph-squad-25k}
  - {<<: *dual-graph, name: dual-graph-75k, init: dual-graph-squad-75k}
  - &copynet
    name: copynet-8k
    model: copynet
    init: copynet-squad-8k
    settings: {epochs: 10, dropout: 0.3, consistency_weight: 1}
  - {<<: *copynet, name: copynet-25k, init: copynet-squad-25k}
  - {<<: *copynet, name: copynet-75k, init: copynet-squad-75k}
