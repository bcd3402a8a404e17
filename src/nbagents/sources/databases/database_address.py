"""A database's address, and keeping its password out of sight."""

import re
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from typing import Self
from urllib.parse import quote, unquote, unquote_plus

from nbagents.errors import InputError

_FORM = "postgresql://USER@HOST:PORT/DATABASE"
_ENGINES = """postgresql postgres mysql mariadb sqlite duckdb mssql oracle snowflake bigquery redshift trino
    clickhouse databricks cockroachdb"""
_SCHEME = re.compile(r"\s*(jdbc:)?([a-z]\w*)(?:\+(\w+))?:/", re.IGNORECASE)
_SECRET_NAME = r"\w*(?:pass(?:word|wd|phrase|code)|pwd|secret|token|credentials|api_?key|odbc_connect)\w*"
_SECRET_OPTION = re.compile(rf"(?<=[?&;])({_SECRET_NAME})=([^&]*)", re.IGNORECASE)
# The password runs to the last @, since people forget to encode one. HOST:PORT/DB?user=a@b has none.
_LOGIN = re.compile(r"([^:/?]*)(?::(?!\d+/[^@]*\?\w+=)(.*))?@(.*)", re.DOTALL)
_CONNECTION_STRING = re.compile(r"(?i)(?:^|[\s;?&])(?:password|pwd|host|dbname)\s*=|\w:[^\s/\\]+@[\w.-]+[:/]")


def is_address(text: str) -> bool:
    """Whether a text starts as a database's address does, even a malformed one."""
    if not (start := _SCHEME.match(text)):
        return False
    engine = start[2].lower()
    if start[1] or engine in _ENGINES.split():
        return True
    return any(entry.name.split(".")[0] == engine for entry in entry_points(group="sqlalchemy.dialects"))


def refuse_stray_password(text: str) -> None:
    """For an argument that is neither an address nor a file, since the usual message would repeat it."""
    if _CONNECTION_STRING.search(text):
        raise InputError(f"That is neither a file nor a database's address. Write one as {_FORM}.")


def refuse_password_in_request(request: str) -> None:
    """A request is stored, printed in the report and sent to the model."""
    for address in filter(is_address, re.findall(r"[\w+]+://\S+", request)):
        login = _LOGIN.fullmatch(address.partition("://")[2])
        if (login and login[2]) or _SECRET_OPTION.search(address):
            raise InputError("The request holds a database's password. Give the address with --data instead.")


@dataclass(frozen=True)
class DatabaseAddress:
    engine: str
    driver: str
    shown: str
    """With no password or token, so it may be stored."""
    whole: str = field(repr=False)
    """What follows `://`, with the password."""
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        # No message repeats what was typed, since a slip can put the password anywhere in it.
        malformed = InputError(f"That is not a database's address. Write it as {_FORM}.")
        if not (parts := re.fullmatch(r"(\w+)(?:\+(\w+))?://(.*)", text.strip(), re.DOTALL)):
            raise malformed
        engine, driver, rest = parts[1].lower(), (parts[2] or "").lower(), parts[3]
        engine = "postgresql" if engine == "postgres" else engine
        hidden = [(name, unquote(value)) for name, value in _SECRET_OPTION.findall(rest)]
        rest = _SECRET_OPTION.sub("", rest)
        login = None if rest.startswith("/") else _LOGIN.fullmatch(rest)
        user, password, rest = (login[1], login[2] or "", login[3]) if login else ("", "", rest)
        place, _, query = rest.partition("?")
        hosts = place.partition("/")[0].split(",")
        if not all(re.fullmatch(r"(?:[\w.%-]*|\[[\w:.%]+\])(?::\d{1,5})?", host) for host in hosts):
            raise malformed
        options = [option for option in query.split("&") if "=" in option]
        user, password = quote(unquote(user), safe=""), unquote(password)

        def written(secret: str, options: list[str]) -> str:
            start = f"{user}:{quote(secret, safe='')}@" if secret else f"{user}@" if user else ""
            return start + place + (f"?{'&'.join(options)}" if options else "")

        whole = written(password, [*options, *(f"{name}={quote(v, safe='')}" for name, v in hidden)])
        shown = f"{engine}{'+' + driver if driver else ''}://{written('', options)}"
        return cls(engine, driver, shown, whole, tuple(filter(None, [password, *(v for _, v in hidden)])))

    def option(self, name: str) -> str:
        found = re.search(rf"[?&]{name}=([^&]*)", self.shown)
        return unquote_plus(found[1]) if found else ""

    @property
    def path(self) -> str:
        """The database's name, or its file."""
        return unquote(self.shown.partition("://")[2].partition("?")[0].partition("/")[2])

    @property
    def host(self) -> str:
        return re.split("[/?]", self.shown.partition("://")[2])[0].rpartition("@")[2]

    def scrubbed(self, message: str) -> str:
        """A driver's message without the password."""
        for form in (form for secret in self.secrets for form in (quote(secret, safe=""), secret)):
            message = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", "…", message)
        return message
