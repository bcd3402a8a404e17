"""`%deepinsight_config` in a real JupyterLab."""

from scripted_server import Fault, ScriptedServer, call


def test_the_extension_answers_and_a_failure_shows_its_cure(lab):
    def reply(request):
        return Fault(404, "No <such> model") if request.body["model"] == "typo" else call("confirm", word="x")

    with ScriptedServer(reply) as model:
        lab.open("%env NBAGENTS_ROLE_MODEL=coder=openai/typo\n%deepinsight_config", model=model)
        lab.run(0)
        shown = lab.run(1)
    assert "It answers, in JupyterLab" in shown and "as the server does" in shown, shown
    card = lab.page.locator(".nba-card").last.inner_text()
    assert "Failed: Model." in card and "No <such> model" in card and "with a native tool call" in card
    lab.photograph("doctor")
