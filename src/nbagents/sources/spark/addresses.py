"""How a Spark table is named, and which cluster it is on."""

import os
import re
import warnings
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self

from nbagents.errors import InputError

REMOTE_VARIABLE = "SPARK_REMOTE"
DEFAULT_PORT = 15002
PANDAS_WARNING = "PySpark does not yet fully support pandas"
_FORMS = f"'sc://HOST:PORT/;token=TOKEN#CATALOG.SCHEMA.TABLE', or spark:TABLE with {REMOTE_VARIABLE} set"
_PART = r"(?:\w+|`[^`]+`)"


@dataclass(frozen=True, eq=False)
class SparkTable:
    """A table on a URL, or a DataFrame. Only the user's own words make one, and it is never stored."""

    name: str
    address: str
    table: str = ""
    url: str = field(default="", repr=False)
    frame: Any = field(default=None, repr=False)

    @classmethod
    def on_url(cls, url: str, table: str, name: str = "") -> Self:
        # No message repeats what was typed, since a slip can put the token anywhere in it.
        if not re.fullmatch(rf"{_PART}(\.{_PART})*", table):
            raise InputError(f"Name a Spark table as {_FORMS}.")
        return cls(name or re.findall(_PART, table)[-1], address_of(url), table, url=url)

    @classmethod
    def from_text(cls, text: str, name: str) -> Self:
        if not text.startswith("spark:"):
            url, _, table = text.strip().partition("#")
            return cls.on_url(url, table, name)
        if not (url := os.environ.get(REMOTE_VARIABLE, "")):
            raise InputError(f"{REMOTE_VARIABLE} is not set. Name a Spark table as {_FORMS}.")
        return cls.on_url(url, text.removeprefix("spark:"), name)

    @classmethod
    def of_frame(cls, name: str, frame: Any) -> Self:
        if not type(frame).__module__.startswith("pyspark.sql.connect"):
            raise InputError(
                f"{name} is not a Spark Connect DataFrame, and only those can stay on the cluster. Make it "
                f"with SparkSession.builder.remote(...), or pass {name}.toPandas() if it is small."
            )
        builder = frame.sparkSession.client._builder
        return cls(name, getattr(builder, "endpoint", builder.host), frame=frame)

    @property
    def shown(self) -> str:
        return f"{self.table or self.name} on sc://{self.address}"

    def shares_session_with(self, other: Self) -> bool:
        if self.frame is None or other.frame is None:
            return self.url == other.url
        return self.frame.sparkSession is other.frame.sparkSession


def address_of(url: str) -> str:
    """Host and port, without the token or any other parameter."""
    parts = re.fullmatch(r"sc://([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?(?:/(?:;[^=;]+=[^=;]*)*)?", url)
    if not parts:
        raise InputError(
            "That is not a Spark Connect URL. Write sc://HOST:PORT/;token=TOKEN, with any = in it as %3D."
        )
    return f"{parts[1].lower()}:{parts[2] or DEFAULT_PORT}"


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def require_pyspark() -> None:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", PANDAS_WARNING)
            import_module("pyspark.sql.connect.session")
    except ImportError:
        raise InputError(
            "Spark tables need the spark extra. `deepinsight doctor` gives the command to install it."
        ) from None
