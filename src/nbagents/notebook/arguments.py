"""A magic's line: options first, then text that is left exactly as it was typed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from inspect import getdoc
from typing import Any

from nbagents.errors import InputError
from nbagents.records.exports import FORMATS
from nbagents.settings import EXPORT_OPTIONS, OPTIONS, Option, Settings


def _own(flag: str, help: str, *, takes_value: bool = False, repeats: bool = False) -> Option:
    return Option(flag, flag.removeprefix("--").replace("-", "_"), help, takes_value, repeats, (), None)


HELP = _own("--help", "Show this.")
DATA = _own(
    "--data",
    "A file, folder, database, variable or spark:TABLE. May repeat.",
    takes_value=True,
    repeats=True,
)
NEW = _own("--new", "Start afresh, although this request has been run on this data.")
BACKGROUND = _own("--background", "Free the kernel while the run goes on.")
REWRITE = _own("--rewrite", "Have the model rewrite the claims that no longer hold.")
ACCEPT_WORDING = _own("--accept-wording", "Stand by the sentences that were written for earlier data.")
OVERWRITE = _own("--overwrite", "Save the cell although the file has changed. A copy is kept.")
FORGET = _own("--forget", "Remove the entry with this number or text.")
USER = _own("--user", "Remember it for all your projects.")
SAVE = _own("--save", "Save them beside the data, for later runs to start from.")
TO = replace(_own("--to", "Save them at this path instead.", takes_value=True), field="save_to")
OUT = next(option for option in OPTIONS if option.field == "out")
_FOR_CELL_HELP = re.compile(
    r"(role_|fallback_)?(model|api_base).*|max_.*|mask|exclude|context_window|request_limit"
)
EXPLAINING = tuple(option for option in OPTIONS if _FOR_CELL_HELP.fullmatch(option.field))
TRYING = tuple(option for option in OPTIONS if option.field in ("script_timeout", "script_memory"))

COMMANDS: Mapping[str, tuple[Option, ...]] = {
    "deepinsight": (DATA, NEW, BACKGROUND, *OPTIONS, HELP),
    "deepinsight_resume": (BACKGROUND, *OPTIONS, HELP),
    "deepinsight_refresh": (
        replace(DATA, help="New data, or NAME=PATH for one table, for a new run."),
        REWRITE,
        ACCEPT_WORDING,
        BACKGROUND,
        *OPTIONS,
        HELP,
    ),
    "deepinsight_export": (*EXPORT_OPTIONS, OUT, HELP),
    "deepinsight_script": (OVERWRITE, *OPTIONS, HELP),
    "deepinsight_runs": (OUT, HELP),
    "deepinsight_usage": (OUT, HELP),
    "deepinsight_semantics": (SAVE, TO, OUT, HELP),
    "deepinsight_config": (*OPTIONS, HELP),
    "deepinsight_skills": (HELP,),
    "deepinsight_memory": (USER, FORGET, HELP),
    "deepinsight_fix": (*EXPLAINING, *TRYING, HELP),
    "deepinsight_explain": (*EXPLAINING, HELP),
    "deepinsight_code": (*EXPLAINING, *TRYING, HELP),
}
TAKE_TEXT = (
    "deepinsight",
    "deepinsight_memory",
    "deepinsight_fix",
    "deepinsight_explain",
    "deepinsight_code",
)

_FLAG = re.compile(r"\s*(--[\w-]*)(=|(?!\S))")
# Quotes count only at the start of a value or after "=", and nothing is escaped: O'Neil\sales.csv is a path.
_VALUE = re.compile(r"""\s*(?:([^\s"'=]+=)?(?:"([^"\n]*)"|'([^'\n]*)')(?!\S)|(?!--|["'])(\S+))""")


@dataclass(frozen=True)
class Arguments:
    given: dict[str, Any]
    text: str

    def __getitem__(self, option: Option) -> Any:
        return self.given.get(option.field, [] if option.repeats else None)

    @property
    def options(self) -> dict[str, Any]:
        """The settings among them."""
        return {name: value for name, value in self.given.items() if name in Settings.model_fields}

    @property
    def path(self) -> str:
        """The text as one path, which may be in quotes."""
        return re.sub(r"""^(["'])(.*)\1$""", r"\2", self.text)

    def settings(self) -> Settings:
        return Settings.load(**self.options)


def parse_or_help(magic: Callable[..., object], line: str) -> Arguments | None:
    """A magic's arguments. None if the line asks for its help, which is then printed."""
    command = magic.__name__
    arguments = parse(command, line)
    if arguments[HELP]:
        print(f"{getdoc(magic)}\n\nOptions:\n{_describe_options(command)}")
        return None
    if arguments.text and command in ("deepinsight_runs", "deepinsight_config"):
        raise InputError(f"%{command} takes options only. %{command} --help lists them.")
    return arguments


def parse(command: str, line: str) -> Arguments:
    if command in TAKE_TEXT:
        return _options_then_text(command, line)
    # A path may stand before the options as well as after them.
    path, *options = re.split(r"(?<!\S)(?=--)", line, maxsplit=1)
    arguments = _options_then_text(command, "".join(options))
    if path.strip() and arguments.text:
        raise InputError(f"%{command} takes one name, and got both {path.strip()} and {arguments.text}.")
    return replace(arguments, text=path.strip() or arguments.text)


def _options_then_text(command: str, line: str) -> Arguments:
    flags = _flags(command)
    given: dict[str, Any] = {}
    position = 0
    while found := _FLAG.match(line, position):
        flag, position = found[1], found.end()
        if flag == "--":
            return Arguments(given, line[position:].strip())
        option = flags.get(flag) or _unknown(command, flag)
        if not option.takes_value:
            if found[2]:
                raise InputError(f"{flag} takes no value.")
            given[option.field] = flag == option.flag
            continue
        value, position = _value(flag, line, position)
        given[option.field] = [*given.get(option.field, []), value] if option.repeats else value
    text = line[position:].strip()
    if late := next((word for word in text.split() if word.partition("=")[0] in flags), None):
        raise InputError(
            f"Options come first: move {late} to just after %{command}. "
            "If it is part of your text, put -- before the text."
        )
    return Arguments(given, text)


def _flags(command: str) -> dict[str, Option]:
    return {
        flag: option for option in COMMANDS[command] for flag in (option.flag, option.negative_flag) if flag
    }


def _unknown(command: str, flag: str) -> Option:
    close = get_close_matches(flag, _flags(command), n=1, cutoff=0.75)
    advice = f"Did you mean {close[0]}?" if close else f"%{command} --help lists the options."
    raise InputError(f"%{command} has no option {flag}. {advice}")


def _value(flag: str, line: str, position: int) -> tuple[str, int]:
    found = _VALUE.match(line, position)
    if not found:
        raise InputError(f'{flag} needs a value. Put one with spaces in quotes: {flag} "like this".')
    return "".join(part for part in found.groups() if part), found.end()


def _describe_options(command: str) -> str:
    rows = {_synopsis(option): option.help for option in COMMANDS[command]}
    width = max(map(len, rows))
    return "\n".join(f"  {synopsis:{width}}  {help}" for synopsis, help in rows.items())


def _synopsis(option: Option) -> str:
    if option.takes_value:
        return f"{option.flag} {'|'.join(option.choices) or 'VALUE'}"
    return ", ".join(flag for flag in (option.flag, option.negative_flag) if flag)


def completions(line: str) -> list[str]:
    """Flags and their choices. With none, IPython goes on to offer variables and files."""
    typed = re.search(r"%(deepinsight\w*)(?:.*\s(\S+))?\s+(\S*)$", line)
    if not typed or typed[1] not in COMMANDS:
        return []
    flags, previous, word = _flags(typed[1]), typed[2], typed[3]
    if word.startswith("-"):
        return [flag for flag in flags if flag.startswith(word)]
    if previous not in flags:
        return []
    choices = FORMATS if flags[previous].field == "to" else flags[previous].choices
    return [choice for choice in choices if choice.startswith(word)]
