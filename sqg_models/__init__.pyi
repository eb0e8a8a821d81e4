from .evaluation.evaluator import Evaluation as Evaluation
from .evaluation.evaluator import evaluate as evaluate
from .generation import generate as generate
from .predictions import Prediction as Prediction
from .training.launch import TrainingResult as TrainingResult
from .training.launch import train as train
