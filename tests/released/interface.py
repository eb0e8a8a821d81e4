"""What programs can rely on, as plain data: commands, models and the Python API.

Only what a caller can see is recorded. So an argument goes by its position, an option by each of its spellings, and a
class that is not exported by the route that leads to it, such as `annotation.push()`, and not by its name or module.
"""

import dataclasses
import inspect
import typing
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import PurePath

import click
from pydantic import BaseModel

import cli
import sqg_data
from tests.released.snapshots import REQUIRED
from tests.released.stored import DATASET, printed_json

PACKAGES = ("sqg_data", "annotation", "sqg_models")


def commands():
    return describe_commands(cli.sqg_data, "sqg-data") | describe_commands(cli.sqg, "sqg")


def describe_commands(command, name, parent=None):
    """`command` and those under it, each with its arguments and options."""
    context = click.Context(command, parent, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    described = {f"argument {number}": _cli_parameter(each) for number, each in enumerate(arguments, 1)}
    for option in (each for each in parameters if isinstance(each, click.Option)):
        longest = max(option.opts, key=len)
        described[longest] = _cli_parameter(option) | _present(
            also=sorted(set(option.opts) - {longest}), negated_by=option.secondary_opts
        )
    found = {name: described}
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= describe_commands(command.get_command(context, child), f"{name} {child}", context)
    return found


def _cli_parameter(parameter):
    info = parameter.to_info_dict()
    facts = {"takes": "nothing" if info.get("is_flag") else parameter.type.name.removesuffix(" range")}
    facts |= _present(choices=list(info["type"].get("choices", ())), multiple=info["multiple"] or info["nargs"] == -1)
    if parameter.required:
        return facts | {REQUIRED: True}
    default = info["default"]
    if isinstance(default, tuple | list) and len(default) == 1:  # an argument may come to take several values
        (default,) = default
    return facts | {"default": str(default) if isinstance(default, PurePath) else default}


def models():
    described = {}
    for name in printed_json("sqg models"):
        settings = printed_json(f"sqg models {name}")
        presets = {preset for setting in settings.values() for preset in setting["presets"]}
        described[name] = {"presets": sorted(presets), "settings": sorted(settings)}
    return described


def python_api(names=None):
    """Those of `names` that are public, by default all. Classes exported later are still described by their routes."""
    packages = map(import_module, PACKAGES)
    public = {f"{each.__name__}.{name}": getattr(each, name) for each in packages for name in each.__all__}
    return describe_names({name: value for name, value in public.items() if names is None or name in names})


def describe_names(public):
    exported = {value: name for name, value in public.items()}
    return {name: _public_name(value, exported) for name, value in public.items()}


def _public_name(value, exported):
    if not inspect.isclass(value):
        return _function(value, exported)
    if issubclass(value, BaseException):
        return {"caught as": [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]}
    return {"parameters": _parameters(inspect.signature(value).parameters.values()), **_members(value, exported)}


def _function(function, exported, is_method=False):
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    returned = typing.get_type_hints(function).get("return")
    return {"parameters": _parameters(parameters), **_present(returns=_classes_in(returned, exported))}


def _parameters(parameters):
    described = {}
    for position, parameter in enumerate(parameters, 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            described["*" if parameter.kind == parameter.VAR_POSITIONAL else "**"] = {}
            continue
        described[parameter.name] = _present(
            position=parameter.kind != parameter.KEYWORD_ONLY and position,
            keyword=parameter.kind != parameter.POSITIONAL_ONLY,
            choices=_literals(parameter.annotation),
        ) | ({REQUIRED: True} if parameter.default is parameter.empty else {"default": _shown(parameter.default)})
    return described


def _literals(hint):
    parts = typing.get_args(hint)
    if typing.get_origin(hint) is typing.Literal:
        return list(parts)
    return [literal for part in parts for literal in _literals(part)]


def _shown(default):
    return repr(str(default) if isinstance(default, PurePath) else default)


def _members(kind, exported):
    """Fields and properties alike are attributes, since a caller cannot tell them apart."""
    attributes, methods, inside = _fields(kind), {}, exported | {kind: "itself"}
    own = {name: member for base in kind.__mro__[::-1] if _is_ours(base) for name, member in vars(base).items()}
    for name, member in own.items():
        if name.startswith("_") and name not in ("__iter__", "__len__", "__getitem__", "__add__"):
            continue
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            attributes[name] = typing.get_type_hints(getter).get("return")
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            methods[name] = _function(getattr(kind, name), inside, inspect.isfunction(member))
    return _present(
        attributes={name: _classes_in(hint, inside) for name, hint in attributes.items() if name[0] != "_"},
        methods=methods,
        unpacks_as=", ".join(getattr(kind, "_fields", ())),
        values={each.name: each.value for each in kind} if issubclass(kind, Enum) else None,
        dataclass=dataclasses.is_dataclass(kind),
    )


def _fields(kind):
    if issubclass(kind, BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    if kind is sqg_data.Dataset:  # sets its attributes as it opens
        return {name: type(value) for name, value in vars(kind(DATASET)).items()}
    return typing.get_type_hints(kind)


def _classes_in(hint, exported):
    """What the project's own classes in a type hint offer, however deep in lists and mappings they are."""
    described = {}
    for kind in filter(_is_ours, _leaves(hint)):
        described |= {"see": exported[kind]} if kind in exported else _members(kind, exported)
    return described


def _leaves(hint):
    parts = typing.get_args(hint)
    return [leaf for part in parts for leaf in _leaves(part)] if parts else [hint]


def _is_ours(kind):
    return inspect.isclass(kind) and kind.__module__.partition(".")[0] in PACKAGES


def _present(**facts):
    return {name: fact for name, fact in facts.items() if fact}
