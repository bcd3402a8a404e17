"""Skills in the Agent Skills format: a short catalogue for prompts, and the rest on demand."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import yaml

from nbagents.errors import InputError
from nbagents.settings import user_folder

Origin = Literal["built-in", "user", "project"]

MAX_SKILL_BYTES = 100_000
MAX_DESCRIPTION = 1024
MAX_CATALOGUE = 4000  # characters
_MAX_FILES_LISTED = 30
_NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(-[a-z0-9]+)*")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path
    origin: Origin

    def files(self) -> list[Path]:
        """What it holds besides SKILL.md, leaving out hidden files and links that lead out of it."""
        found = []
        for folder, subfolders, names in os.walk(self.folder):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
            found += [Path(folder, name) for name in names if not name.startswith(".")]
        inside = (path for path in found if Path(os.path.realpath(path)).is_relative_to(self.folder))
        return sorted(path for path in inside if path != self.folder / "SKILL.md")


@dataclass(frozen=True)
class Skills:
    """The skills that a run can load, and what was wrong with those that were skipped or mended."""

    skills: list[Skill]
    problems: list[str]

    @classmethod
    def discover(cls, project: Path) -> Self:
        """Reads all skills. Of two with one name, the project's wins over the user's, and that over ours."""
        places: dict[Path, Origin] = {
            _built_in(): "built-in",
            Path.home().resolve() / ".agents" / "skills": "user",
            user_folder() / "skills": "user",
        }
        places.setdefault(project.resolve() / ".agents" / "skills", "project")
        found: dict[str, Skill] = {}
        problems: list[str] = []
        for place, origin in places.items():
            for file in sorted(place.glob("[!.]*/SKILL.md")):
                try:
                    skill, warnings = _read_skill(file, origin)
                except InputError as error:
                    problems.append(f"{file} was skipped: {error}")
                else:
                    found[skill.name] = skill
                    problems += [f"{file}: {warning}" for warning in warnings]
        return cls([found[name] for name in sorted(found)], problems)

    @property
    def folders(self) -> list[Path]:
        """What scripts and file tools may read. All are resolved."""
        return [skill.folder for skill in self.skills]

    def catalogue(self) -> str:
        """A line for each skill, with descriptions cut or left out to stay within `MAX_CATALOGUE`."""
        for room in (MAX_DESCRIPTION, 200, 80):
            text = "\n".join(f"{skill.name}: {_cut(skill.description, room)}" for skill in self.skills)
            if len(text) <= MAX_CATALOGUE:
                return text
        return "\n".join(skill.name for skill in self.skills)

    def load(self, name: str) -> str:
        """A skill's body, followed by the names of its other files."""
        skill = next((skill for skill in self.skills if skill.name == name.strip().lower()), None)
        if skill is None:
            names = ", ".join(skill.name for skill in self.skills)
            raise InputError(f"There is no skill named {name!r}. The skills are: {names}.")
        files = [path.relative_to(skill.folder).as_posix() for path in skill.files()]
        if not files:
            return skill.body
        more = f" and {len(files) - _MAX_FILES_LISTED} more" if len(files) > _MAX_FILES_LISTED else ""
        return f"{skill.body}\n\nFiles in {skill.folder}: {', '.join(files[:_MAX_FILES_LISTED])}{more}"


def _built_in() -> Path:
    """Inside the package in a wheel; at the top of the repository in an editable install."""
    package = Path(__file__).resolve().parents[1]
    return package / "skills" if (package / "skills").is_dir() else package.parents[1] / "skills"


def _read_skill(file: Path, origin: Origin) -> tuple[Skill, list[str]]:
    # A user may link their own skills from anywhere. A project's links are somebody else's choice.
    if origin == "project" and os.path.realpath(file) != str(file):
        raise InputError("it is reached through a link. Copy the skill into the project instead.")
    fields, body = _split_front_matter(_read_text(file))
    description = fields.get("description")
    if not isinstance(description, str) or not description.strip():
        raise InputError("its front matter has no description. Add one that says when to use it.")
    warnings = []
    name = file.parent.name
    if not _NAME.fullmatch(name):
        name = "-".join(re.findall(r"[^\W_]+", name.lower()))[:64] or "skill"
        warnings.append("a skill's folder should be named with lowercase letters, digits and single hyphens.")
    if fields.get("name") != name:
        warnings.append(f"its name should be its folder's. It is listed as {name}.")
    if len(description) > MAX_DESCRIPTION:
        warnings.append(f"its description was cut to {MAX_DESCRIPTION:,} characters.")
    description = _cut(" ".join(description.split()), MAX_DESCRIPTION)
    return Skill(name, description, body.strip(), file.parent.resolve(), origin), warnings


def _read_text(file: Path) -> str:
    try:
        if not file.is_file():
            raise InputError("it is not a file.")
        if file.stat().st_size > MAX_SKILL_BYTES:
            raise InputError(f"it is over {MAX_SKILL_BYTES // 1000} KB. Move the detail into references/.")
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None


def _split_front_matter(text: str) -> tuple[dict[str, object], str]:
    parts = _FRONT_MATTER.fullmatch(text)
    if not parts:
        raise InputError("it must begin with a name and a description between two lines of ---.")
    try:
        fields = yaml.load(parts[1], yaml.BaseLoader)  # All text: 1.10 and no stay as written.
    except (yaml.YAMLError, RecursionError):
        raise InputError("its front matter is not valid YAML. Quote any value that holds a colon.") from None
    return fields if isinstance(fields, dict) else {}, parts[2]


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else text[: room - 1] + "…"
