"""LangChain's client for OpenAI and compatible servers, with a shorter way to Chat Completions."""

from contextlib import suppress
from functools import cached_property
from typing import Any, cast

import httpx2
import langchain_openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatResult
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import get_async_callback_manager_for_config
from openai import APIStatusError

from .users_cache import users_cache


class ChatOpenAI(langchain_openai.ChatOpenAI):
    """LangChain writes the request and reads the reply, and the SDK gives the headers.

    What lies between is left out, since it takes most of a call's processor time: LangChain's record of a run
    that nobody watches, and the SDK's retries and typed objects.
    """

    async def ainvoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        is_watched = get_async_callback_manager_for_config(ensure_config(config)).handlers
        if is_watched or users_cache(self) is not None:
            return await super().ainvoke(input, config, **kwargs)
        result = await self._agenerate(self._convert_input(input).to_messages(), **kwargs)
        first = result.generations[0]
        about = (result.llm_output or {}) | (first.generation_info or {})
        first.message.response_metadata = about | first.message.response_metadata
        return cast(AIMessage, first.message)

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        if self._use_responses_api({**self._default_params, **kwargs}):
            return await super()._agenerate(messages, stop, run_manager, **kwargs)
        body = self._get_request_payload(messages, stop=stop, **kwargs)
        body |= body.pop("extra_body", None) or {}
        reply = await self._post(body)
        # OpenRouter reports a late failure inside the choice, where LangChain would drop its reason.
        match reply:
            case {"choices": [{"error": error}, *_]} if error:
                raise ValueError(error)  # As LangChain does for an error beside the choices.
        result = self._create_chat_result(reply)
        match reply:
            case {"choices": [{"message": {"tool_calls": [_, *_] as calls}}, *_]}:
                # LangChain keeps only its own reading of their arguments.
                result.generations[0].message.additional_kwargs["tool_calls"] = calls
        return result

    async def _post(self, body: dict[str, Any]) -> Any:
        """The reply's JSON, or else its text, which LangChain then quotes in its error."""
        url, headers = self._destination
        response = await cast(httpx2.AsyncClient, self.http_async_client).post(
            url, json=body, headers=headers, timeout=self.root_async_client.timeout
        )
        if not response.is_success:
            said = response.text.strip()
            raise APIStatusError(said or "No reason was given", response=response, body=said)
        with suppress(ValueError):
            return response.json()
        return response.text

    @cached_property
    def _destination(self) -> tuple[httpx2.URL, httpx2.Headers]:
        sdk = self.root_async_client
        headers = sdk.auth_headers | sdk.default_headers
        return (
            sdk.base_url.join("chat/completions").copy_with(query=sdk.base_url.query or None),
            httpx2.Headers({name: value for name, value in headers.items() if isinstance(value, str)}),
        )
