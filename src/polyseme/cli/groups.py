"""Let a command take a whole group of options as one argument."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

import typer

from polyseme.base.options import Option, Options, flag, option_of
from polyseme.cli.terminal import reporting


class Group:
    """`Annotated[T, Group(make)]` stands for the parameters of `make`, which gives the T.

    A subclass of `Options` is a group as it is.
    """

    def __init__(self, make: Callable[..., Any]) -> None:
        self.make = make


class Keywords:
    """`Annotated[dict, Keywords(*groups)]` stands for the options of those groups, unparsed.

    They are for the command's Python function, whose keywords have the same names.
    """

    def __init__(self, *groups: Any) -> None:
        self.parameters = [p for g in groups for p in _expanded(_maker(g) or g)[0]]

    def __call__(self, values: dict[str, Any]) -> dict[str, Any]:
        return {parameter.name: values[parameter.name] for parameter in self.parameters}


def _maker(annotation: Any) -> Callable[..., Any] | None:
    if isinstance(annotation, type) and issubclass(annotation, Options):
        return annotation
    return next((note.make for note in get_args(annotation) if isinstance(note, Group)), None)


def _for_typer(parameter: inspect.Parameter, option: Option) -> inspect.Parameter:
    name = flag(parameter.name)
    name += f"/--no-{name[2:]}" if parameter.default is True else ""
    kind = str | None if option.parse else get_args(parameter.annotation)[0]
    own = typer.Option(
        *filter(None, (name, option.alias)), metavar=option.metavar, help=option.help
    )
    return parameter.replace(annotation=Annotated[kind, own])


def _expanded(function: Callable[..., Any]) -> tuple[list[inspect.Parameter], Callable[..., Any]]:
    """All the options that a function takes, and a way to call it with their values."""
    parameters, groups, plain = [], {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if make := _maker(parameter.annotation):
            own, groups[name] = _expanded(make)
            parameters += own
        elif isinstance(last := (None, *get_args(parameter.annotation))[-1], Keywords):
            parameters, groups[name] = parameters + last.parameters, last
        elif (option := option_of(parameter.annotation)) or not inspect.isclass(function):
            plain.append(name)
            parameters.append(_for_typer(parameter, option) if option else parameter)

    def call(values: dict[str, Any]) -> Any:
        made = {name: make(values) for name, make in groups.items()}
        return function(**{name: values[name] for name in plain}, **made)

    return [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in parameters], call


def command(function: Callable[..., None]) -> Callable[..., None]:
    """As Typer takes it, with the library's messages and progress shown while it runs."""
    parameters, call = _expanded(function)

    @wraps(function)
    def run(**values: Any) -> None:
        with reporting():
            call(values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
