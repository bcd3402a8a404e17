"""The settings as flags, for the command line and the magics."""

from dataclasses import dataclass
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from nbagents.settings import Settings, flag


@dataclass(frozen=True)
class Option:
    flag: str
    field: str
    help: str
    takes_value: bool
    repeats: bool
    choices: tuple[str, ...]
    negative_flag: str | None


def _option(name: str, field: FieldInfo) -> Option:
    is_switch = field.annotation is bool
    return Option(
        flag=flag(name),
        field=name,
        help=field.description or "",
        takes_value=not is_switch,
        repeats=get_origin(field.annotation) in (list, dict),
        choices=get_args(field.annotation) if get_origin(field.annotation) is Literal else (),
        negative_flag=flag(f"no_{name}") if is_switch else None,
    )


OPTIONS = tuple(_option(name, field) for name, field in Settings.model_fields.items())
