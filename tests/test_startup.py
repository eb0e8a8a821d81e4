import subprocess
import sys

import pytest

HEAVY = {"label_studio_sdk", "matplotlib", "nltk", "numpy", "pandas", "pyarrow", "spacy", "torch", "transformers"}

SHOW_ALL_HELP = """
import sys, click, cli

def show(command, path):
    program(args=[*path, "--help"], standalone_mode=False)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            show(command.get_command(context, name), [*path, name])

program = getattr(cli, sys.argv[1])
show(program, [])
print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.parametrize("program", ["sqg_data", "sqg"])
def test_no_help_imports_a_heavy_library(program):
    shown = subprocess.run([sys.executable, "-c", SHOW_ALL_HELP, program], capture_output=True, text=True, check=True)
    assert shown.stdout.count("Usage:") > 5
    assert not HEAVY.intersection(shown.stderr.split())
