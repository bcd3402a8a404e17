"""Every option, once. The command line and the magics build their flags from these fields."""

import os
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from babel import Locale, UnknownLocaleError
from platformdirs import user_config_path
from pydantic import AliasChoices, BeforeValidator, Field, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from nbagents.errors import InputError
from nbagents.records.exports import FORMATS, Export, Format, exports_in, no_such_format
from nbagents.records.usage import Role

UNNAMED_MODEL = "openai/local"


def user_folder() -> Path:
    """Holds the user's settings.toml, AGENTS.md and skills."""
    return user_config_path("nbagents", appauthor=False)


def settings_file() -> Path:
    return user_folder() / "settings.toml"


def _split(value: Any) -> Any:
    """A variable or a single argument holds several items as `a;b`."""
    if isinstance(value, str | Path):
        return [item.strip() for item in str(value).split(";") if item.strip()]
    return value


def _pairs(value: Any) -> Any:
    value = _split(value)
    if isinstance(value, list | tuple):
        pairs = {role: target for role, _, target in (item.partition("=") for item in value)}
        if not all(pairs.values()):
            raise ValueError("give a role, then = and its value, as in auditor=...")
        return pairs
    return value


def _formats(value: Any) -> Any:
    names = [name.strip() for item in _split(value) for name in str(item).split(",")]
    for name in names:
        if name.lower().lstrip(".") not in FORMATS:
            raise InputError(no_such_format(name or "a format with no name"))
    return [name.lower().lstrip(".") for name in names]


def _format_of(template: Path) -> Format:
    return "pptx" if template.suffix.lower().startswith((".ppt", ".pot", ".odp", ".otp", ".key")) else "docx"


Formats = Annotated[list[Format], NoDecode, BeforeValidator(_formats)]
Texts = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Paths = Annotated[list[Path], NoDecode, BeforeValidator(_split)]
ByRole = Annotated[dict[Role, str], NoDecode, BeforeValidator(_pairs)]


class Settings(BaseSettings):
    """The options in force for one command."""

    model_config = SettingsConfigDict(
        env_prefix="NBAGENTS_", env_ignore_empty=True, extra="forbid", frozen=True, populate_by_name=True
    )

    model: str | None = Field(None, description="A litellm model, such as anthropic/claude-sonnet-5-5.")
    api_base: str | None = Field(None, description="The model's endpoint, for a local or proxied one.")
    role_model: ByRole = Field({}, description="ROLE=MODEL: another model for one role.")
    role_api_base: ByRole = Field({}, description="ROLE=URL: another endpoint for one role.")
    fallback_model: str | None = Field(None, description="Takes over when the model keeps failing.")
    fallback_api_base: str | None = Field(None, description="The fallback model's endpoint.")
    tool_calls: Literal["auto", "native", "text", "plain"] = Field(
        "auto", description="Whether the model calls tools natively, in text, or not at all."
    )
    model_timeout: float = Field(300, gt=0, description="Seconds that a model may stay silent.")
    model_retries: int = Field(8, ge=0, description="Retries of a model call that can succeed.")

    out: Path = Field(Path("insights"), description="The parent of run folders.")
    yes: bool = Field(False, description="Approve the plan without asking.")
    mode: Literal["auto", "report", "question"] = Field("auto", description="A report, or a short answer.")
    language: str | None = Field(None, description="Language and formats of the report, such as de or ko.")
    template: Paths = Field(
        [], description="A company's .docx or .dotx for Word, or .pptx or .potx for slides."
    )
    to: Formats = Field([], description=f"A format to export to: {', '.join(FORMATS)}. May be repeated.")
    clean: bool = Field(False, description="Export a reader's copy, with the evidence in a file beside it.")
    validate_: Literal["all", "priority"] = Field(
        "all",
        description="Which calculations are checked.",
        validation_alias=AliasChoices("validate", "nbagents_validate"),
    )

    table: Texts = Field([], description="A table or view to take from a database.")
    query: Texts = Field([], description="NAME=FILE.sql: a saved query to take from a database, as a table.")
    period: str | None = Field(None, description="The period to report on, such as 2025-04 or 2025-Q2.")
    read: Texts = Field([], description="KEY=VALUE: overrides how a file or a column is read.")
    semantics: Path | None = Field(None, description="A semantics.yaml, in place of the one beside the data.")
    means: Texts = Field([], description="TABLE.COLUMN.KEY=VALUE: settles what a column means.")
    confirm: Texts = Field([], description="Says that a change which a refresh asked about is right.")
    exclude: Texts = Field([], description="A column to drop before the snapshot.")
    mask: bool = Field(True, description="Show personal values to the model only as tokens.")

    max_calls: int = Field(200, gt=0, description="Cap on a run's model calls.")
    max_tokens: int = Field(2_000_000, gt=0, description="Cap on a run's tokens, in and out.")
    max_cost: float | None = Field(None, gt=0, description="Cap on a run's cost in US dollars.")
    rounds: int = Field(
        2, ge=0, le=2, description="Rounds in which a report's team may add steps that ask why."
    )
    parallel: int = Field(6, ge=1, description="How many steps run side by side.")

    context_window: int | None = Field(
        None, ge=2048, description="The model's window in tokens, if unlisted."
    )
    context_limit: int = Field(60_000, ge=2048, description="Tokens at which a conversation is summarised.")
    tool_result_limit: int = Field(
        2_000, ge=100, le=20_000, description="Tokens above which a tool result goes to a file."
    )
    request_limit: int = Field(
        6_000, ge=100, le=50_000, description="Tokens above which a request goes to a file."
    )
    summary_prompt: Path | None = Field(None, description="A file that replaces the summary prompt.")
    cache: bool = Field(True, description="Mark prompts for the provider's cache.")

    script_timeout: float = Field(300, gt=0, description="Seconds that a script or a check may take.")
    script_memory: int = Field(8_192, ge=256, description="Megabytes of memory that a script may use.")
    script_disk: int = Field(10_240, ge=1, description="Megabytes that a script may write.")
    warm: bool = Field(True, description="Fork scripts from a process that has imported pandas.")
    allow_read: Paths = Field([], description="A path that scripts may read as well.")
    allow_network: bool = Field(False, description="Let scripts use the network.")

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str | None) -> str | None:
        try:
            return language and str(Locale.parse(language.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            raise ValueError("use a code such as en, de, ko or pt-BR") from None

    @field_validator("template")
    @classmethod
    def _one_of_each(cls, templates: list[Path]) -> list[Path]:
        if len(set(map(_format_of, templates))) < len(templates):
            raise ValueError("give one for Word and one for slides at most")
        return templates

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # No .env and no project file: nothing that arrives with a project may choose the endpoint.
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, settings_file())

    @classmethod
    def load(cls, **options: Any) -> Self:
        """The options given, over NBAGENTS_* variables, over the user's file. None means not given."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            cause = "there is no such option" if problem["type"] == "extra_forbidden" else problem["msg"]
            field = str(problem["loc"][0]).removeprefix("nbagents_")
            is_given = any(options.get(name) is not None for name in (field, f"{field}_"))
            where = "" if is_given else f" in {_variable_for(field) or settings_file()}"
            raise InputError(f"Bad option {flag(field)}{where}: {cause}.") from None
        except (tomllib.TOMLDecodeError, SettingsError, UnicodeError, OSError) as error:
            raise InputError(f"Can't read the settings in {settings_file()}: {error}") from None

    def origin_of(self, field: str, options: Collection[str]) -> str:
        """Where a value came from, given the names of the `options` that these were loaded with."""
        if field in options:
            return "this line"
        return _variable_for(field) or (settings_file().name if field in self.model_fields_set else "default")

    def model_for(self, role: Role) -> str | None:
        # A local server usually serves one model, under any name.
        return self.role_model.get(role) or self.model or (UNNAMED_MODEL if self.api_base else None)

    def api_base_for(self, role: Role) -> str | None:
        return self.role_api_base.get(role) or self.api_base

    @property
    def model_uses(self) -> dict[tuple[str, str | None], list[str]]:
        """Each distinct model and --api-base, with the roles that it serves, and "fallback" if it is that."""
        spare = self.fallback_model or (UNNAMED_MODEL if self.fallback_api_base else None)
        given = [(role, self.model_for(role), self.api_base_for(role)) for role in get_args(Role)]
        uses: dict[tuple[str, str | None], list[str]] = {}
        for use, model, api_base in [*given, ("fallback", spare, self.fallback_api_base)]:
            if model:
                uses.setdefault((model, api_base), []).append(use)
        return uses

    @property
    def templates(self) -> dict[Format, Path]:
        return {_format_of(path): path for path in self.template}

    @property
    def exports(self) -> list[Export]:
        """What --to and --clean ask for. --clean alone means Word."""
        return exports_in(self.to or (["docx"] if self.clean else []), clean=self.clean)

    @property
    def has_model(self) -> bool:
        return bool(self.model or self.api_base)


def _variable_for(field: str) -> str | None:
    """The name of the field's variable, if that is set."""
    variable = f"NBAGENTS_{field.rstrip('_').upper()}"
    return variable if any(name.upper() == variable and value for name, value in os.environ.items()) else None


def flag(field: str) -> str:
    return "--" + field.rstrip("_").replace("_", "-")


@dataclass(frozen=True)
class Option:
    """A flag of the command line or of a magic."""

    flag: str
    field: str
    help: str
    takes_value: bool
    repeats: bool
    choices: tuple[str, ...]
    negative_flag: str | None


OPTIONS = tuple(
    Option(
        flag=flag(name),
        field=name,
        help=field.description or "",
        takes_value=field.annotation is not bool,
        repeats=get_origin(field.annotation) in (list, dict),
        choices=get_args(field.annotation) if get_origin(field.annotation) is Literal else (),
        negative_flag=flag(f"no_{name}") if field.annotation is bool else None,
    )
    for name, field in Settings.model_fields.items()
)
EXPORT_OPTIONS = tuple(option for option in OPTIONS if option.field in ("to", "clean", "template"))
MODEL_OPTIONS = tuple(
    option
    for option in OPTIONS
    if option.field.endswith(("model", "api_base", "tool_calls", "model_timeout"))
)
