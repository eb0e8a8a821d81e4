"""What is installed, what is missing, and how to get it. The extras are read from the package's own metadata."""

import platform
import shutil
from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import Requirement

from sqg_models.doctor.records import Finding

PACKAGE = "sqg-toolkit"

_FOR_DEVELOPERS = "dev"
_SPACY_MODEL = "en_core_web_sm"


def installation() -> list[Finding]:
    system = f"{platform.python_implementation()} {platform.python_version()} on {platform.platform()}"
    return [
        Finding(PACKAGE, metadata.version(PACKAGE)),
        Finding("Python", system),
        *_libraries(),
        _spacy_model(),
        _java(),
        *_devices(),
    ]


def _libraries() -> Iterator[Finding]:
    requirements = [Requirement(line) for line in metadata.requires(PACKAGE) or ()]
    base = [each for each in requirements if not each.marker or each.marker.evaluate({"extra": ""})]
    yield _group("libraries", base, "pip install .")
    for extra in metadata.metadata(PACKAGE).get_all("Provides-Extra") or ():
        own = [each for each in requirements if each.marker and each not in base]
        own = [each for each in own if each.marker and each.marker.evaluate({"extra": extra})]
        if extra != _FOR_DEVELOPERS:
            yield _group(f"extra {extra}", own, f'pip install ".[{extra}]"')


def _group(part: str, requirements: list[Requirement], command: str) -> Finding:
    found, complete = [], True
    for requirement in requirements:
        version = _version(requirement.name)
        fits = version is not None and requirement.specifier.contains(version, prereleases=True)
        needed = "" if fits or version is None else f" (needs {requirement.specifier})"
        found.append(f"{requirement.name} {version or 'is missing'}{needed}")
        complete &= fits
    return Finding(part, ", ".join(found), None if complete else f"In the project's folder, run: {command}")


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _spacy_model() -> Finding:
    if version := _version(_SPACY_MODEL):
        return Finding("spaCy model", f"{_SPACY_MODEL} {version}")
    return Finding("spaCy model", "missing", f"For the models that parse, run: python -m spacy download {_SPACY_MODEL}")


def _java() -> Finding:
    if shutil.which("java"):
        return Finding("Java", "on the PATH")
    return Finding("Java", "missing", "For METEOR, install a Java runtime, so that `java` is on the PATH.")


def _devices() -> Iterator[Finding]:
    try:
        import torch

        from sqg_models.hardware import HOST, cpu_threads, has_bf16
    except (ImportError, OSError) as error:
        yield Finding("devices", f"unknown ({error})", "Install the 'models' extra.")
        return

    def bf16(device: torch.device) -> str:
        return "with bf16" if has_bf16(device) else "without bf16"

    yield Finding("cpu", f"{torch.backends.cpu.get_cpu_capability()}, {bf16(HOST)}, threads: {cpu_threads()}")
    if torch.backends.mps.is_available():
        yield Finding("mps", "available, and used with --set device=mps")
    if torch.cuda.is_available():
        for index in range(torch.cuda.device_count()):
            gpu = torch.cuda.get_device_properties(index)
            hardware = f"{gpu.name}, {gpu.total_memory / 1e9:.0f} GB, {bf16(torch.device('cuda', index))}"
            yield Finding(f"cuda:{index}", f"{hardware}, CUDA {torch.version.cuda}")
    elif not shutil.which("nvidia-smi"):
        yield Finding("cuda", "no NVIDIA driver")
    elif torch.version.cuda is None:
        yield Finding("cuda", "this torch is built without it", "Install a CUDA build of torch, as pytorch.org shows.")
    else:
        advice = f"Check CUDA_VISIBLE_DEVICES, and that nvidia-smi shows a driver for CUDA {torch.version.cuda}."
        yield Finding("cuda", "torch finds no GPU", advice)
