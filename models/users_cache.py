"""The user's LangChain cache. It knows a call by its prompt, and would pass one reply off as several."""

from collections.abc import Callable
from typing import Any

from langchain_core.caches import RETURN_VAL_TYPE, BaseCache
from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage


class SampleCache(BaseCache):
    """The entries of one sample in the user's cache. A bad reply is not kept: retries would meet it."""

    def __init__(self, cache: BaseCache, sample: str, is_sound: Callable[[AIMessage], bool]) -> None:
        self.cache, self.sample, self.is_sound = cache, sample, is_sound
        self.hit = False

    def lookup(self, prompt: str, llm_string: str) -> RETURN_VAL_TYPE | None:
        return self._note(self.cache.lookup(prompt, llm_string + self.sample))

    async def alookup(self, prompt: str, llm_string: str) -> RETURN_VAL_TYPE | None:
        return self._note(await self.cache.alookup(prompt, llm_string + self.sample))

    def update(self, prompt: str, llm_string: str, return_val: RETURN_VAL_TYPE) -> None:
        if self._worth_keeping(return_val):
            self.cache.update(prompt, llm_string + self.sample, return_val)

    async def aupdate(self, prompt: str, llm_string: str, return_val: RETURN_VAL_TYPE) -> None:
        if self._worth_keeping(return_val):
            await self.cache.aupdate(prompt, llm_string + self.sample, return_val)

    def clear(self, **kwargs: Any) -> None:
        self.cache.clear(**kwargs)

    def _worth_keeping(self, generations: RETURN_VAL_TYPE) -> bool:
        messages = [getattr(generation, "message", None) for generation in generations]
        return bool(messages) and all(isinstance(one, AIMessage) and self.is_sound(one) for one in messages)

    def _note(self, found: RETURN_VAL_TYPE | None) -> RETURN_VAL_TYPE | None:
        self.hit = found is not None
        return found


def users_cache(model: BaseChatModel | str) -> BaseCache | None:
    own = None if isinstance(model, str) else model.cache
    return own if isinstance(own, BaseCache) else None if own is False else get_llm_cache()


def numbered(chat: BaseChatModel, sample: int, is_sound: Callable[[AIMessage], bool]) -> BaseChatModel:
    """`chat`, with a part of its cache to itself if it has one."""
    if (cache := users_cache(chat)) is None:
        return chat
    return chat.model_copy(update={"cache": SampleCache(cache, f"---sample {sample}", is_sound)})


def is_cached(chat: BaseChatModel) -> bool:
    return isinstance(chat.cache, SampleCache)


def came_from_cache(chat: BaseChatModel) -> bool:
    return isinstance(chat.cache, SampleCache) and chat.cache.hit
