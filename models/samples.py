"""Numbered samples. LangChain's cache knows a call by its prompt, and would pass one reply off as several."""

from typing import Any

from langchain_core.caches import RETURN_VAL_TYPE, BaseCache
from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel


class SampleCache(BaseCache):
    """The entries of one sample in the user's cache."""

    def __init__(self, cache: BaseCache, sample: str) -> None:
        self.cache, self.sample = cache, sample
        self.hit = False

    def lookup(self, prompt: str, llm_string: str) -> RETURN_VAL_TYPE | None:
        return self._note(self.cache.lookup(prompt, llm_string + self.sample))

    async def alookup(self, prompt: str, llm_string: str) -> RETURN_VAL_TYPE | None:
        return self._note(await self.cache.alookup(prompt, llm_string + self.sample))

    def update(self, prompt: str, llm_string: str, return_val: RETURN_VAL_TYPE) -> None:
        self.cache.update(prompt, llm_string + self.sample, return_val)

    async def aupdate(self, prompt: str, llm_string: str, return_val: RETURN_VAL_TYPE) -> None:
        await self.cache.aupdate(prompt, llm_string + self.sample, return_val)

    def clear(self, **kwargs: Any) -> None:
        self.cache.clear(**kwargs)

    def _note(self, found: RETURN_VAL_TYPE | None) -> RETURN_VAL_TYPE | None:
        self.hit = found is not None
        return found


def numbered(chat: BaseChatModel, sample: int, retry: int) -> BaseChatModel:
    """`chat`, with a part of its cache to itself if it has one. A retry must not meet the same bad reply."""
    cache = chat.cache if isinstance(chat.cache, BaseCache) else get_llm_cache()
    if cache is None or chat.cache is False:
        return chat
    return chat.model_copy(update={"cache": SampleCache(cache, f"---sample {sample}.{retry}")})


def came_from_cache(chat: BaseChatModel) -> bool:
    return isinstance(chat.cache, SampleCache) and chat.cache.hit
