# Chai & Wan (2020), Table 5: the five ablations, and then two options that the paper does not have.
# The last needs SQuAD's paragraphs:
#   sqg-data build-from-squad train-v1.1.json --exclude sqg-dataset -o squad-dataset
settings:
  epochs: 10
  copy_words: false
runs:
  - {name: dual-graph-no-copy, model: dual-graph}
  - {name: no-interaction, model: dual-graph, settings: {interaction: false}}
  - {name: uni-graph, model: dual-graph, settings: {passage_graph: false}}
  - {name: uni-heads, model: dual-graph, settings: {answer_heads: 0}}
  - {name: no-coarse-to-fine, model: dual-graph, settings: {coarse_to_fine: false}}
  - {name: non-autoregressive, model: dual-graph, settings: {group_answers: false}}
  - {name: copy, model: dual-graph, settings: {copy_words: true}}
  - name: squad
    model: dual-graph
    dataset: squad-dataset
    score: false
    settings: {epochs: 1, question_vocabulary_size: 2000}
  - {name: from-squad, model: dual-graph, init: squad}
