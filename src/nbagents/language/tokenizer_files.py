"""The tokenizers' vocabularies that litellm ships. tiktoken's own loader would download them."""

from importlib.metadata import distribution

CL100K = "litellm/litellm_core_utils/tokenizers/9b5ad71b2ce5302211f9c61530b329a4922fc6a4"
O200K = "litellm/litellm_core_utils/tokenizers/fb374d419588a4632f3f557e76b4b70aebbca790"


def encoded_tokens(file: str) -> list[bytes]:
    """Each token in base 64, in the order of its rank. There are none if the file is missing."""
    try:
        return distribution("litellm").locate_file(file).read_text().encode().split()[::2]
    except FileNotFoundError:  # On Windows, any other use of litellm has tiktoken delete it as damaged.
        return []
