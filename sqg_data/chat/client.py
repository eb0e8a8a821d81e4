"""The client for a chat model: many prompts at once, each reply checked, and the tokens counted."""

import re
from collections.abc import Generator, Iterable
from functools import partial
from importlib.util import find_spec
from multiprocessing.pool import ThreadPool
from threading import Event, Lock
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from sqg_data.addresses import checked_url
from sqg_data.chat.prompts import Prompt, UnusableReplyError, Usage, tokens_in
from sqg_data.errors import SqgError, missing_extra
from sqg_data.progress import note

T = TypeVar("T")

API_PREFIX = "api:"  # before a model's name, on the command line
EXAMPLE_URL = "http://127.0.0.1:8000/v1"
ATTEMPTS = 2
MAX_FAILURES_IN_A_ROW = 20  # after which a caller gives up on a model

# Parameters that some servers refuse, by the words of the refusal. A model does without them.
_OPTIONAL = {
    "response_format": re.compile(r"response.format|json.schema|structured output", re.IGNORECASE),
    "temperature": re.compile("temperature"),
    "max_tokens": re.compile("(unsupported|not supported).*max_completion_tokens", re.IGNORECASE),
}
_TOO_LONG = re.compile(r"context (length|size|window)|too (long|large)|max\w* (\w+ )?len", re.IGNORECASE)
_FILTERED = re.compile(r"content.(filter|management|policy)", re.IGNORECASE)


class ChatOptions(BaseModel):
    """How to treat a server."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    timeout: float = Field(default=120, gt=0, le=86_400)
    """Seconds to wait for a reply."""
    concurrency: int = Field(default=4, ge=1, le=256)
    """Requests under way at once."""
    max_reply_tokens: int = Field(default=1000, ge=1, le=1_000_000)
    """A reply is cut off at this length, which includes any reasoning, and is then not used."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


class ChatClient:
    """Asks `model` on the server at `url`, at temperature 0. `usage` is what the replies so far have cost."""

    def __init__(self, url: str | None, model: str, options: ChatOptions | None = None) -> None:
        if not model.strip() or not model.isprintable():
            raise SqgError(f"Give the model's name, as its server knows it, after '{API_PREFIX}'.")
        if not url:
            raise SqgError(f"The model '{model}' needs the address of its server, as in --url {EXAMPLE_URL}")
        self.url = checked_url(url, EXAMPLE_URL).removesuffix("/chat/completions")
        self.model, self.options, self.usage = model, options or ChatOptions(), Usage()
        if find_spec("openai") is None:
            raise missing_extra("A chat server", "chat")
        from sqg_data.chat.transport import Transport  # slow to import

        self._transport = Transport(self.url, self.options.timeout)
        self._refused: set[str] = set()
        self._lock = Lock()

    def ask(self, prompts: Iterable[Prompt[T]]) -> Generator[T | UnusableReplyError, None, None]:
        """What each reply means, or why it is of no use, in the prompts' order. Closing the generator stops the work.

        Raises:
            SqgError: The server cannot be used, for now or at all.
        """
        abandoned = Event()
        try:
            # Unlike an executor's, these threads are not waited for, so Ctrl-C takes effect at once.
            with ThreadPool(self.options.concurrency) as pool:
                yield from pool.imap(partial(self._ask, abandoned=abandoned), prompts)
        finally:
            abandoned.set()

    def _ask(self, prompt: Prompt[T], abandoned: Event) -> T | UnusableReplyError:
        failures: list[UnusableReplyError] = []
        while len(failures) < ATTEMPTS and not abandoned.is_set():
            messages = prompt.messages(str(failures[-1]) if failures else "")
            try:
                return prompt.parse(self._text_of(self._post(messages, prompt.form, abandoned), messages))
            except UnusableReplyError as failure:
                failures.append(failure)
        return failures[-1] if failures else UnusableReplyError("it was not asked")

    def _post(self, messages: list[dict[str, str]], form: type[BaseModel] | None, abandoned: Event) -> bytes:
        from sqg_data.chat.transport import RefusedRequestError

        while True:
            request = self._request(messages, form)
            try:
                return self._transport.post(request, abandoned)
            except RefusedRequestError as error:
                if names := [name for name in _OPTIONAL if name in request and _OPTIONAL[name].search(error.detail)]:
                    self._do_without(names[0])
                elif error.status == 413 or _TOO_LONG.search(error.detail):
                    raise UnusableReplyError("the prompt and max_reply_tokens exceed the model's context") from None
                elif _FILTERED.search(error.detail):
                    raise UnusableReplyError("the server's content filter refused it") from None
                else:
                    raise

    def _request(self, messages: list[dict[str, str]], form: type[BaseModel] | None) -> dict[str, Any]:
        # Older servers know only the first name for this limit, and OpenAI's newer models only the second.
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        request = {"model": self.model, "messages": messages, "temperature": 0, limit: self.options.max_reply_tokens}
        if form and "response_format" not in self._refused:
            schema = {"name": "reply", "strict": True, "schema": form.model_json_schema()}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        if "temperature" in self._refused:
            del request["temperature"]
        return request

    def _do_without(self, parameter: str) -> None:
        with self._lock:
            if parameter == "temperature" and parameter not in self._refused:
                note(f"{self.model} takes no temperature, so its replies may differ from run to run.")
            self._refused.add(parameter)

    def _text_of(self, body: bytes, messages: list[dict[str, str]]) -> str:
        """The model's whole answer, without its reasoning."""
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            if self.usage.requests:
                raise UnusableReplyError("the server's reply was no chat completion") from None
            raise SqgError(
                f"{self.url} does not reply as an OpenAI-compatible server does. Check --url, which mostly ends in /v1."
            ) from None
        choice, tokens = completion.choices[0], completion.usage or _Tokens()
        text = choice.message.content or ""
        sent = tokens.prompt_tokens or tokens_in(messages)
        with self._lock:
            self.usage += Usage(1, sent, tokens.completion_tokens or tokens_in([{"content": text}]))
        if choice.finish_reason == "length":
            raise UnusableReplyError(f"the reply was cut off at max_reply_tokens={self.options.max_reply_tokens}")
        if choice.finish_reason == "content_filter":
            raise UnusableReplyError("the server's content filter refused it")
        if not (answer := text.rpartition("</think>")[2].strip()):
            raise UnusableReplyError("the reply was empty")
        return answer
