import pytest

from nbagents.agent import count_tokens
from nbagents.errors import InputError
from nbagents.knowledge.skills import MAX_CATALOGUE, Skills
from nbagents.settings import Settings, user_folder


def write_skill(place, name, content=None, body="Do it well."):
    if content is None:
        content = f"---\nname: {name}\ndescription: About {name}.\n---\n{body}\n"
    (place / name).mkdir(parents=True)
    (place / name / "SKILL.md").write_bytes(content.encode() if isinstance(content, str) else content)
    return place / name


@pytest.fixture
def place(project):
    return project / ".agents" / "skills"


def own(skills):
    return {skill.name: skill for skill in skills.skills if skill.origin != "built-in"}


def test_the_shipped_skills_are_sound_and_their_catalogue_is_small(project):
    skills = Skills.discover(project)
    sizes = [count_tokens(skills.load(skill.name)) for skill in skills.skills]
    assert (len(sizes), skills.problems) == (8, [])
    assert count_tokens(skills.catalogue()) <= min(200, 0.03 * sum(sizes))
    assert max(sizes) < Settings().tool_result_limit


def test_the_project_wins_over_the_user_and_the_user_over_the_package(home, project, place):
    write_skill(home / ".agents" / "skills", "ab-testing", body="The user's.")
    write_skill(user_folder() / "skills", "pricing", body="The user's.")
    folder = write_skill(place, "pricing", body="The project's.")
    skills = Skills.discover(project)
    assert (skills.load("ab-testing"), skills.load(" Pricing ")) == ("The user's.", "The project's.")
    assert skills.catalogue().count("pricing: About pricing.") == 1
    assert folder in skills.folders
    assert user_folder() / "skills" / "pricing" not in skills.folders


def test_a_skills_files_are_named_but_not_loaded(project, place):
    folder = write_skill(place, "pricing")
    for name in ("references/rates.md", ".env", ".git/config"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("long text")
    assert (
        Skills.discover(project).load("pricing") == f"Do it well.\n\nFiles in {folder}: references/rates.md"
    )


@pytest.mark.parametrize("name", ["nothing", "../time-series", ""])
def test_an_unknown_name_gets_the_list(project, name):
    with pytest.raises(InputError, match=r"The skills are: ab-testing, "):
        Skills.discover(project).load(name)


@pytest.mark.parametrize(
    ("content", "description"),
    [
        ("\ufeff---\r\nname: x\r\ndescription: Plain.\r\n---\r\nBody", "Plain."),
        ("---\nname: x\ndescription: 1.10\nmetadata:\n  version: 1.10\n---\nBody", "1.10"),
        ("\n--- \nname: x\ndescription: |\n  Two\n  lines --- 가.\n---\n\nBody\n", "Two lines --- 가."),
    ],
)
def test_files_as_people_save_them(project, place, content, description):
    write_skill(place, "x", content)
    skills = Skills.discover(project)
    assert (own(skills)["x"].description, skills.load("x"), skills.problems) == (description, "Body", [])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "must begin with"),
        ("---\nname: x\ndescription: Unclosed.\n", "must begin with"),
        ("---\nname: x\n---\nBody", "no description"),
        ("---\n- a list\n---\n", "no description"),
        ("---\nname: x\ndescription: [a, b]\n---\n", "no description"),
        ("---\nname: x\ndescription: Use when: ever\n---\n", "Quote any value"),
        ("---\nname: x\ndescription: Café\n---\n".encode("cp1252"), "UTF-8"),
        pytest.param("---\nname: x\ndescription: Big.\n---\n" + "x" * 100_000, "over 100 KB", id="big"),
    ],
)
def test_a_broken_skill_is_reported_and_skipped(project, place, content, words):
    write_skill(place, "x", content)
    write_skill(place, "sound")
    skills = Skills.discover(project)
    [problem] = skills.problems
    assert words in problem
    assert str(place / "x") in problem
    assert list(own(skills)) == ["sound"]


def test_a_wrong_name_warns_and_still_loads(project, place):
    write_skill(place, "pricing", "---\nname: time-series\ndescription: Prices.\n---\nBody")
    write_skill(place, "My Skill")
    skills = Skills.discover(project)
    assert list(own(skills)) == ["my-skill", "pricing"]
    assert any("listed as pricing" in problem for problem in skills.problems)


@pytest.mark.parametrize("count", [10, 300])
def test_many_wordy_skills_keep_the_catalogue_short(project, place, count):
    for number in range(count):
        write_skill(place, f"s{number}", f"---\nname: s{number}\ndescription: {'word ' * 200}\n---\n")
    catalogue = Skills.discover(project).catalogue()
    assert len(catalogue) <= MAX_CATALOGUE
    assert len(catalogue.splitlines()) == count + 8


@pytest.mark.parametrize(
    "link", [".agents", ".agents/skills", ".agents/skills/x", ".agents/skills/x/SKILL.md"]
)
def test_a_projects_links_bring_in_nothing(home, project, link):
    write_skill(home / "private" / ".agents" / "skills", "x")
    (project / link).parent.mkdir(parents=True, exist_ok=True)
    (project / link).symlink_to(home / "private" / link)
    skills = Skills.discover(project)
    assert own(skills) == {}
    assert not any(folder.is_relative_to(home) for folder in skills.folders)
    assert "link" in skills.problems[0]


def test_links_inside_a_skill_are_not_listed(home, project, place):
    folder = write_skill(place, "x")
    (home / "diary.txt").write_text("private")
    (folder / "notes.txt").symlink_to(home / "diary.txt")
    (folder / "references").symlink_to(home)
    assert Skills.discover(project).load("x") == "Do it well."


def test_users_may_link_their_own_skills(home, project):
    folder = write_skill(home / "dotfiles", "x")
    (user_folder() / "skills").mkdir(parents=True)
    (user_folder() / "skills" / "x").symlink_to(folder)
    assert own(Skills.discover(project))["x"].folder == folder
