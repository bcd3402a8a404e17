"""What each check found, and the whole as text and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Health = Literal["ok", "absent", "warning", "failed"]
"""`absent` is for what is optional. Only `failed` counts against the checkup."""


@dataclass(frozen=True)
class Diagnosis:
    name: str
    status: Health
    message: str
    cure: str = ""
    """Commands in it stand between backticks."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What a program may want apart from the message."""


@dataclass(frozen=True)
class Checkup:
    diagnoses: Sequence[Diagnosis]

    @property
    def failures(self) -> list[Diagnosis]:
        return [found for found in self.diagnoses if found.status == "failed"]

    @property
    def conclusion(self) -> str:
        if self.failures:
            return f"Failed: {', '.join(dict.fromkeys(found.name for found in self.failures))}."
        warned = dict.fromkeys(found.name for found in self.diagnoses if found.status == "warning")
        return f"Nothing failed. See the warning on {', '.join(warned)}." if warned else "Nothing failed."

    def summary(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        checks = [
            {"name": d.name, "status": d.status, "message": d.message, "cure": d.cure or None, **d.facts}
            for d in self.diagnoses
        ]
        return {"ok": not self.failures, "checks": checks}

    def __str__(self) -> str:
        width = max(len(found.name) for found in self.diagnoses) + 2
        lines = []
        for found in self.diagnoses:
            status = found.status.upper() if found.status == "failed" else found.status
            lines.append(f"{status:<9}{found.name:<{width}}{found.message}")
            if found.cure:
                lines.append(" " * (9 + width) + found.cure)
        return "\n".join([*lines, "", self.conclusion])
