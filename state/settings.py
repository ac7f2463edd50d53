"""The settings of a run. They are the graphs' context schema, so Studio shows them as a form."""

from collections.abc import Callable
from difflib import get_close_matches
from inspect import iscoroutinefunction
from typing import Annotated, Any, Literal

from langchain_core.language_models import BaseChatModel
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, InstanceOf, PlainValidator, ValidationError
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from .errors import InputError
from .mcp import Mcp, McpSource
from .request import FormName

MAX_ROUNDS = 500
MAX_AGENTS = 200

Model = str | SkipJsonSchema[InstanceOf[BaseChatModel]]
ServiceTier = Literal["flex", "default", "priority"]
"""From the cheapest to the dearest."""
Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
Penalty = Annotated[float, Field(ge=-2, le=2)]


class Sampling(TypedDict, total=False):
    """How a model picks its words. A model is sent those of these that it takes."""

    seed: int
    top_p: Share
    top_k: int
    min_p: Share
    frequency_penalty: Penalty
    presence_penalty: Penalty
    repetition_penalty: Amount
    logit_bias: dict[str, float]
    verbosity: str


def _from_the_operator(value: object) -> Mcp | None:
    """A graph's context may be a caller's JSON, which must never start a program or open a file."""
    if value is None or isinstance(value, Mcp):
        return value
    raise InputError(
        "The setting mcp can't be given here as text or JSON, since only the operator names servers. "
        "Use --mcp, or give a graph what ripieno.read_mcp returns."
    )


def _not_async(function: Callable[[str], Any]) -> Callable[[str], Any]:
    if iscoroutinefunction(function):
        raise InputError("on_words must be a plain function, such as an asyncio.Queue's put_nowait.")
    return function


def _setting(default: object, description: str) -> Any:
    """Pydantic could read a docstring instead, but only by a search that slows every start."""
    if isinstance(default, dict):  # Otherwise Pydantic would make a deep copy, which is slow.
        return Field(default_factory=default.copy, description=description)
    return Field(default, description=description)


class Settings(BaseModel):
    """Who answers, and how much they may spend."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: Model | None = _setting(
        None,
        "openai:NAME, google_genai:NAME, PROVIDER:NAME, local or local:PATH. Default: by which key is set.",
    )
    expert_model: Model | None = _setting(None, "The model of the conductor's experts. Default: model.")
    judge_model: Model | None = _setting(
        None, "The model that disagreements go to: auto's conductor, or a debate's judge. Default: model."
    )
    form: FormName | None = _setting(
        None,
        "The kind of answer wanted. Default: auto's plan decides, and other strategies give an exact one.",
    )
    cross_check: bool = _setting(
        True, "Spend further calls on evidence for a text or code. What costs no call is always done."
    )
    agents: Annotated[list[str], Field(min_length=1, max_length=MAX_AGENTS)] | None = _setting(
        None, "The debaters, each METHOD or METHOD=MODEL. Default: cot, step-back, program."
    )
    experts: dict[str, Any] = _setting(
        {}, "Your own experts for the conductor: name to model (in Python also a tool or a function)."
    )
    mcp: SkipJsonSchema[Annotated[Mcp | None, PlainValidator(_from_the_operator)]] = _setting(
        None, "MCP servers, whose tools become experts, as `read_mcp` gives them."
    )
    rounds: Annotated[Count, Field(le=MAX_ROUNDS)] | None = _setting(
        None, "Default: 16 for meta, 5 for auto's conductor, 2 for a debate."
    )
    samples: Annotated[Count, Field(le=MAX_AGENTS)] = _setting(5, "How many samples self-consistency draws.")

    temperature: Annotated[float, Field(ge=0, le=2)] | None = _setting(
        None, "Default: the provider's in auto. In a paper's strategy 0.1, or 0.7 for repeated samples."
    )
    sampling: Sampling = _setting(
        {}, "Such as seed, top_p or a penalty. Each call of a run gets a seed of its own, made from yours."
    )
    reasoning_effort: str | None = _setting(
        None, "For models that think: low, medium, high, or another level that the provider knows."
    )
    service_tier: ServiceTier | None = _setting(
        None, "flex is slower, at half the price. priority is faster and dearer. Default: the provider's."
    )
    reply_tokens: Count | None = _setting(None, "The longest reply of one call. Default: the provider's.")
    context_tokens: Count | None = _setting(
        None, "The model's window. Longer files are read in parts. Default: by its profile, else 32,000."
    )
    text_only: bool = _setting(False, "Send the files' text alone, without their pages and pictures.")
    concurrency: Count | None = _setting(
        None, "Calls in flight per model and process. Default: 512, or 32 while the provider shows strain."
    )

    sandbox: Literal["local", "e2b", "off"] = _setting("local", "Where programs run. With off, none does.")
    program_seconds: Amount = _setting(10, "How long one program may run.")
    program_memory: Count = _setting(1024, "How much memory one program may use, in MB.")
    program_output: Count = _setting(8000, "How many characters of a program's output are kept.")
    check: SkipJsonSchema[Callable[..., Any] | None] = _setting(
        None, "A function that an answer must pass. It runs in this process."
    )
    data_class: SkipJsonSchema[type[BaseModel] | None] = _setting(
        None, "A Pydantic class, in place of the input `schema`. Unlike an input, it need not be stored."
    )
    on_words: SkipJsonSchema[Annotated[Callable[[str], Any], AfterValidator(_not_async)] | None] = _setting(
        None, "A function that is given a text piece by piece, as it is written."
    )

    max_calls: Count = _setting(100, "The most model calls in one run.")
    max_tokens: Count | None = _setting(None, "The most input and output tokens in one run.")
    max_cost: Amount | None = _setting(None, "The most US dollars in one run.")
    timeout: Amount | None = _setting(None, "The most seconds in one run.")

    def __init__(self, /, **values: Any) -> None:
        # Pydantic's own message repeats the input, which may be a key given by mistake.
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(_explain(error.errors()[0])) from None


class SettingKeywords(TypedDict, total=False):
    """The settings as the keywords of `ask`, less those that its `check` and `schema` fill in."""

    model: str | BaseChatModel | None
    expert_model: str | BaseChatModel | None
    judge_model: str | BaseChatModel | None
    form: FormName | None
    cross_check: bool
    agents: list[str] | None
    experts: dict[str, Any]
    mcp: McpSource | Mcp | None
    allow_tools: list[str] | None
    tool_seconds: float | None
    rounds: int | None
    samples: int
    temperature: float | None
    sampling: Sampling
    reasoning_effort: str | None
    service_tier: ServiceTier | None
    reply_tokens: int | None
    context_tokens: int | None
    text_only: bool
    concurrency: int | None
    sandbox: Literal["local", "e2b", "off"]
    program_seconds: float
    program_memory: int
    program_output: int
    on_words: Callable[[str], Any] | None
    max_calls: int
    max_tokens: int | None
    max_cost: float | None
    timeout: float | None


def _explain(problem: ErrorDetails) -> str:
    if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
        return str(cause)
    name = str(problem["loc"][0])
    if name == "sampling" and len(problem["loc"]) > 1:
        name = f"sampling.{problem['loc'][1]!s:.100}"
        if problem["type"] == "extra_forbidden":
            return f"There is no setting {name}. Use one of: {', '.join(Sampling.__annotations__)}."
    if problem["type"] != "extra_forbidden":
        return f"The setting {name} is wrong: {problem['msg'].lower()}."
    if name in ("allow_tools", "tool_seconds"):
        return f"{name} is the operator's. Give it to ripieno.read_mcp, with the servers."
    if name.endswith(("key", "url")):
        return f"{name} is not a setting. Keys and endpoints come from the environment or .env."
    known = get_close_matches(name, Settings.model_fields) or Settings.model_fields
    return f"There is no setting {name!r}. Use one of: {', '.join(known)}."
