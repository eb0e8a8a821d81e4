"""`api:MODEL`: a model on an OpenAI-compatible server, which words the questions where a run otherwise would."""
