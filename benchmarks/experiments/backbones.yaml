# Flan-T5, whose own training included CoQA, beside plain T5. Both see the same 1,600 questions.
settings:
  max_steps: 100
  validation_questions: 50
  beam_size: 1
runs:
  - {name: flan-t5-small, model: pretrained, preset: small}
  - {name: t5-small, model: pretrained, preset: small, settings: {backbone: google-t5/t5-small}}
