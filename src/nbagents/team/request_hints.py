"""What a request's words make plain without a model. A hint saves a call or tokens, and decides no result."""

from nbagents.semantics.label_roles import labels_of, speaks_of


def asks_for_a_report(request: str) -> bool:
    return speaks_of(request, labels_of("a_report"))


def asks_only_for_a_figure(request: str) -> bool:
    """Never so in a language that the lists lack."""
    is_about_code = speaks_of(request, labels_of("about_code"))
    return not is_about_code and speaks_of(request, labels_of("asking_for_a_figure"))
