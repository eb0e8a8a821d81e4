"""`sqg train`: one training loop for every model. Uses `generation`, `runs` and the layers below them."""
