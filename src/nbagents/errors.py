"""Errors that a user can act on. Each message says what happened and what to do."""

import errno
from collections.abc import Mapping, Sequence
from typing import Any, Literal


class NbagentsError(Exception):
    """The base of every error that nbagents raises on purpose."""

    exit_status = 1

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


class InputError(NbagentsError):
    """The request, the data or an option can't be used."""

    exit_status = 2


class DataInDoubt(InputError):
    """New data is not what the run was made for. `questions` has the shape of `Run.questions`."""

    def __init__(self, asked: Sequence[tuple[str, Mapping[str, str]]]) -> None:
        """Takes each question's text, and its answers with their options."""
        self.questions: list[dict[str, Any]] = []
        lines = ["The new data differs from what this run was made for, so nothing was run."]
        for text, answers in asked:
            choices = [{"text": answer, "option": option} for answer, option in answers.items()]
            self.questions.append(
                {"text": text, "option": next(iter(answers.values()), ""), "choices": choices}
            )
            lines += [f"- {text}", *(f"    {answer}: {option}" for answer, option in answers.items())]
        cure = ", or refresh again with an option for each" if all(answers for _, answers in asked) else ""
        super().__init__("\n".join([*lines, f"Correct the data{cure}."]))


class RunInUse(InputError):
    """Another process, or another cell, is working on the run."""


class ModelError(NbagentsError):
    """The provider can't serve this run, and retrying has not helped or would not."""


class ModelSetupError(ModelError):
    """A refused or missing key, or an unknown model."""

    exit_status = 2


class BudgetError(NbagentsError):
    """A cap on calls, tokens or cost was reached."""


class GaveUp(NbagentsError):
    """One agent could not finish its task. The rest of the run can go on."""


class Declined(GaveUp):
    """The agent said that it can't or won't, so asking in another way is no cure."""


class BadCheck(Exception):
    """A check can't be used. The message is for whoever wrote it, and holds none of the Coder's values."""


class Stopped(NbagentsError):
    """The user stopped the run."""

    def __init__(self, message: str = "Stopped.") -> None:
        super().__init__(message)


class Paused(Exception):
    """The run can't go on without the user."""

    def __init__(self, status: Literal["waiting", "cancelled"], message: str) -> None:
        super().__init__(message)
        self.status = status


def file_trouble(error: OSError) -> str:
    cure = " Free some disk space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
    return f"The run can't use its files: {error}.{cure}"
