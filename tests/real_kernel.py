"""A real kernel without a browser, and a stand-in for what JupyterLab and the extension send it."""

import uuid
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

from jupyter_lab import PATIENCE


@dataclass
class Output:
    text: str = ""
    html: str = ""
    error: list = field(default_factory=list)

    def take(self, message):
        content = message["content"]
        data = content.get("data", {})
        self.text += content.get("text", "") + data.get("text/plain", "")
        self.html += data.get("text/html", "")
        self.error += content.get("traceback", [])


class Kernel:
    def __init__(self, **options):
        self.manager, self.client = start_new_kernel(startup_timeout=PATIENCE, **options)

    def __call__(self, code, *, front_end=False):
        output = Output()
        self.client.execute_interactive(
            code, output_hook=output.take, allow_stdin=front_end, stop_on_error=False, timeout=PATIENCE
        )
        return output

    def text(self, code):
        output = self(code)
        assert not output.error
        return output.text

    def restart(self):
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(PATIENCE)
        self.text("%load_ext nbagents")

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


@dataclass
class Cell:
    source: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    runs: list = field(default_factory=list)


class Page:
    """A notebook's cells, run with the metadata that the extension adds. tests/browser has the real one."""

    def __init__(self, kernel, *sources, has_extension=True):
        self.kernel, self.has_extension = kernel, has_extension
        self.cells = [Cell(source) for source in sources]
        self._shown_by = {}

    def start(self, index, source=None):
        cell = self.cells[index]
        cell.source = source or cell.source
        metadata = {"cellId": cell.id, "nbagents": {"asking": cell.id, "runs": cell.runs}}
        if self.has_extension:
            metadata["nbagents_above"] = [
                {"id": above.id, "runs": above.runs, "names_data": "--data" in above.source}
                for above in reversed(self.cells[:index])
            ]
        content = {"code": cell.source, "silent": False, "allow_stdin": True, "stop_on_error": False}
        self._running = cell, self.send("execute_request", content, metadata)

    def run(self, index, source=None):
        """Gives the text that the cell ends up showing."""
        self.start(index, source)
        return self.until(lambda message: message["content"].get("execution_state") == "idle")

    def until(self, is_last):
        (cell, execution), shown = self._running, {}
        while True:
            message = self.kernel.client.get_iopub_msg(timeout=PATIENCE)
            kind, content = message["msg_type"], message["content"]
            if kind == "comm_open" and content["target_name"] == "nbagents.cells":
                answer = {"comm_id": content["comm_id"], "data": {"origin": {}}}
                self.send("comm_msg" if self.has_extension else "comm_close", answer)
            elif kind == "comm_msg" and self.has_extension:
                cell.runs = content["data"].get("runs") or cell.runs
            elif kind.endswith("display_data"):
                display = content["transient"].get("display_id")
                owner, made_in = self._shown_by.setdefault(display, self._running)
                # Running a cell clears its output, so a late update of that shows nowhere.
                if kind == "display_data" or owner is not cell or made_in == execution:
                    shown[display] = content["data"].get("text/plain", "")
            elif kind == "error":
                shown["error"] = "Error: " + "".join(content["traceback"])
            if message["parent_header"].get("msg_id") == execution and is_last(message):
                return "\n".join(filter(None, shown.values()))

    def send(self, kind, content, metadata=None):
        message = self.kernel.client.session.msg(kind, content, metadata=metadata)
        self.kernel.client.shell_channel.send(message)
        return message["header"]["msg_id"]
