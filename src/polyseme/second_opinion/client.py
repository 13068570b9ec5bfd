"""A language model behind an OpenAI-compatible API."""

import json
import logging
import os
import textwrap
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from polyseme.base.errors import InputError, ResourceError, missing_extra
from polyseme.base.hosts import is_loopback
from polyseme.base.locations import is_offline
from polyseme.second_opinion.prompt import Question
from polyseme.second_opinion.settings import KEY_VARIABLE
from polyseme.second_opinion.tally import Reply

try:
    import openai
except ImportError:
    raise missing_extra("llm", "--ask") from None

logger = logging.getLogger(__name__)

# The client waits between tries, for as long as Retry-After says.
_RETRIES = 2
_SECONDS_TO_CONNECT = 5.0
# A choice takes ten tokens. The rest is for models that reason first.
_LONGEST_REPLY = 4096
_LONGEST_MESSAGE = 200
_CHECK_THE_URL = "Check --ask-url, which usually ends in /v1."
# How servers name each of our settings when they refuse it.
_NAMED_BY = {
    "temperature": ("temperature",),
    "max_completion_tokens": ("max_completion_tokens", "max_tokens"),
    "response_format": ("response_format", "json_schema"),
}


class ChatClient:
    """A thread-safe chat client. It raises only if no later request could succeed either."""

    def __init__(self, model: str, url: str, timeout: float) -> None:
        is_local = is_loopback(urlsplit(url).hostname or "")
        if is_offline() and not is_local:
            raise ResourceError(f"POLYSEME_OFFLINE is set, so {url} cannot be asked.")
        self._model, self._url = model, url
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._refused_settings: set[str] = set()
        self._has_connected = False
        omitted: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        self._client = openai.OpenAI(
            base_url=url,
            # Or the client would send an OpenAI account's key and ids to any server.
            api_key=self._key or "none",
            default_headers=omitted,
            timeout=openai.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)),
            max_retries=_RETRIES,
            # The text goes to the address that was named, and a local one needs no proxy.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )

    def check(self) -> None:
        """Finds a wrong key or address by a request that holds no text."""
        try:
            self._client.with_options(max_retries=0).models.with_raw_response.list()
        except (openai.AuthenticationError, openai.APIConnectionError) as error:
            self._failure(error)
        except openai.APIStatusError:
            logger.debug("%s does not list its models.", self._url)

    def ask(self, question: Question) -> Reply:
        settings: dict[str, Any] = {
            "temperature": 0,
            "max_completion_tokens": _LONGEST_REPLY,
            "response_format": question.response_format,
        }
        sent = {name: own for name, own in settings.items() if name not in self._refused_settings}
        messages: Any = question.messages
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=messages, **sent
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            # Reasoning models take no temperature, and some services no schema.
            named = {name for name in sent if any(n in error.message for n in _NAMED_BY[name])}
            self._refused_settings |= named
            return self.ask(question) if named else Reply(failure=self._failure(error))
        except openai.APIError as error:
            return Reply(failure=self._failure(error))
        if "html" in response.headers.get("content-type", "") and not self._has_connected:
            raise ResourceError(f"{self._url} is a web page, and no API. {_CHECK_THE_URL}")
        return self._read(response.content, question)

    def _read(self, body: bytes, question: Question) -> Reply:
        try:
            completion = json.loads(body)
            message = completion["choices"][0]["message"]
            text, refusal = message.get("content"), message.get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Reply(failure="the reply was no chat completion")
        self._has_connected, n_tokens = True, 0
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            n_tokens = int(completion["usage"]["total_tokens"])
        if isinstance(text, str) and (choice := question.choice_in(text)):
            return Reply(choice, n_tokens=n_tokens)
        if completion["choices"][0].get("finish_reason") == "length":
            return Reply(None, "the reply ran out of tokens before a choice", n_tokens)
        return Reply(None, "it refused" if refusal else "the reply was no choice", n_tokens)

    def _failure(self, error: openai.APIError) -> str:
        """The cause, for the closing count. A wrong key, address or model ends the run instead."""
        if not isinstance(error, openai.APIStatusError):
            # The client reports a host that never accepts the connection as a timeout too.
            if "Connect" in type(error.__cause__).__name__ and not self._has_connected:
                raise ResourceError(
                    f"Cannot connect to {self._url} ({self._quoted(error.__cause__)}). "
                    "Check --ask-url, and that the server is running."
                ) from None
            is_late = isinstance(error, openai.APITimeoutError)
            return "no reply within --ask-timeout" if is_late else "the connection was lost"
        status = error.status_code
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = f"HTTP {status}: {self._quoted(body)}" if body else f"HTTP {status}"
        if status == 401 or (status == 403 and not self._has_connected):
            advice = "Check the key in" if self._key else "Put your key in"
            raise ResourceError(
                f"{self._url} refused access ({said}). {advice} {KEY_VARIABLE}."
            ) from None
        if (status < 400 or status in (404, 405, 501)) and not self._has_connected:
            raise ResourceError(
                f"{self._url} has no model '{self._model}' to chat with ({said}). "
                f"Check that name. {_CHECK_THE_URL}"
            ) from None
        return said

    def _quoted(self, message: object) -> str:
        """A server's message with the API key hidden, since a server may repeat it."""
        text = str(message).replace(self._key, "[key]") if self._key else str(message)
        return textwrap.shorten(text, _LONGEST_MESSAGE, placeholder="...")
