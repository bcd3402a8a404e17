"""Keeping keys out of whatever is shown, stored or sent as text."""

import os
import re
import threading
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote, unquote, unquote_to_bytes, urlsplit

HIDDEN = "[key hidden]"

_KEY_VARIABLE = re.compile(r"(API_?KEY|ACCESS_KEY|(\b|_)(TOKEN|SECRET))(_|$)(?!(.*_)?(FILE|PATH|DIR|URL)$)")


def split_login(url: str) -> tuple[str, str]:
    """The address without its user and password, and those as a token for Basic authentication, if any."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    token = b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}")).decode() if login else ""
    return parts._replace(netloc=host).geturl(), token


def without_credentials(url: str) -> str:
    return urlsplit(split_login(url)[0])._replace(query="", fragment="").geturl()


class Redactor:
    """Hides the keys in the environment, in `urls` and those that it learns later, in any text."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._keys: tuple[str, ...] = ()
        self._learning = threading.Lock()
        self.learn(value for name, value in os.environ.items() if _KEY_VARIABLE.search(name.upper()))
        for url in urls:
            parts = urlsplit(url)
            self.learn([unquote(parts.password or parts.username or ""), split_login(url)[1]])
            self.learn(value for name, value in parse_qsl(parts.query) if "version" not in name)

    def learn(self, keys: Iterable[str]) -> None:
        # A stand-in such as "anything" or "12345678" is no secret, and hiding it would garble results.
        keys = map(str.strip, keys)
        real = [key for key in keys if len(key) >= (16 if key.isalpha() or key.isdigit() else 8)]
        forms = {form for key in real for form in (key, quote(key, safe=""), key.replace("/", "\\/"))}
        with self._learning:
            self._keys = tuple(sorted({*self._keys, *forms}, key=len, reverse=True))

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, HIDDEN)
        return text

    def split_stream(self, text: str) -> tuple[str, str]:
        """What can be shown now, and an ending to hold back because it may be the start of a key."""
        text = self(text)
        for start in range(max(0, len(text) - max(map(len, self._keys), default=0)), len(text)):
            if any(key.startswith(text[start:]) for key in self._keys):
                return text[:start], text[start:]
        return text, ""
