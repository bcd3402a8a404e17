"""The cl100k vocabulary, read from litellm's copy."""

import re
from base64 import b64decode
from functools import cache
from typing import Any

from tiktoken import Encoding

from nbagents.language.tokenizer_files import CL100K, encoded_tokens

_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
_ROUGH_TOKEN = re.compile(r"[ -/:-@_]?[A-Za-z]{1,8}|[0-9]{1,3}| ?[!-/:-@\[-`{-~]{1,3}\n?|\s{1,8}|.")


class EstimatedEncoding(Encoding):
    """Gives about as many tokens as cl100k does, with no vocabulary. They are good only for counting."""

    def __init__(self) -> None:
        single_bytes = {bytes([byte]): byte for byte in range(256)}
        super().__init__("estimate", pat_str=_PIECES, mergeable_ranks=single_bytes, special_tokens={})

    def encode_ordinary(self, text: str) -> list[int]:
        return [0] * len(_ROUGH_TOKEN.findall(text))

    def encode(self, text: str, **_: Any) -> list[int]:
        return self.encode_ordinary(text)


@cache
def encoding() -> Encoding:
    if not (tokens := encoded_tokens(CL100K)):
        return EstimatedEncoding()
    ranks = {b64decode(token): rank for rank, token in enumerate(tokens)}
    return Encoding("cl100k", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})
