"""What the process that commands are forked from imports, once. No test imports this."""

import gc
import os
from importlib import import_module

os.environ |= {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

MODULES = """
    annotation.workflows.review annotation.workflows.pull
    cli tests.faults.home tests.faults.capped annotation.project.reports.export annotation.project.reports.page
    sqg_data.sources.coqa.builder sqg_data.reports.statistics_page sqg_data.exports sqg_data.io.workbooks
    sqg_models.experiment.runner sqg_models.exporting.writer sqg_models.models.seq2seq sqg_models.documents.pipeline
    ctranslate2.converters matplotlib.backends.backend_svg nltk.tokenize.punkt spacy.lang.en torch._dynamo
    transformers.models.t5.modeling_t5 transformers.models.t5.tokenization_t5
"""

gc.disable()  # collecting while thousands of modules load finds nothing
for name in MODULES.split():
    import_module(name)
gc.freeze()  # or each child's collector would copy every page
gc.enable()
