"""One small loop over litellm, which is imported when a model is first needed."""

from nbagents.agent.chat import Chat
from nbagents.agent.conversation import Conversation
from nbagents.agent.litellm_import import start_importing_litellm
from nbagents.agent.models import Models
from nbagents.agent.text_calls import code_in
from nbagents.agent.tokens import count_tokens, shorten
from nbagents.agent.tools import Done, Tool, ToolError

__all__ = [
    "Chat",
    "Conversation",
    "Done",
    "Models",
    "Tool",
    "ToolError",
    "code_in",
    "count_tokens",
    "shorten",
    "start_importing_litellm",
]
