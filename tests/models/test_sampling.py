import pytest

import ripieno
from support.gemini_mock import GeminiMock
from support.openai_mock import error
from support.scripted import final


async def test_a_compatible_server_gets_every_setting(serve, ask):
    server, sampling = serve("4"), {"seed": 7, "top_p": 0.9, "top_k": 40, "presence_penalty": 0.5}
    await ask(sampling=sampling, reply_tokens=50)
    assert server.requests[0].items() >= (sampling | {"max_tokens": 50}).items()


async def test_gemini_gets_those_that_it_knows(serve, ask):
    server = serve("4", mock=GeminiMock)
    await ask("google_genai:gemini-2.0-flash", sampling={"seed": 7, "top_p": 0.9, "min_p": 0.1})
    config = server.requests[0]["generationConfig"]
    assert (config["seed"], config["topP"], "minP" in config) == (7, 0.9, False)


async def test_one_that_the_model_refuses_is_left_out_from_then_on(serve, ask):
    server = serve(lambda body: error(400, "Unsupported parameter: 'top_p'.") if "top_p" in body else "4")
    for seed in (1, 2):
        assert (await ask(sampling={"top_p": 0.5, "seed": seed})).text == "4"
    assert [(body.get("top_p"), body["seed"]) for body in server.requests] == [(0.5, 1), (None, 1), (None, 2)]


def test_each_attempt_has_its_own_seed_and_a_repeat_the_same_ones(serve):
    server = serve(final(4))
    for seed in (7, 7, 8):
        ripieno.ask("q", strategy="mad", model="openai:mock", sampling={"seed": seed})
    first, repeat, other = ({body["seed"] for body in server.requests[n : n + 6]} for n in (0, 6, 12))
    assert (len(first), 7 in first, repeat, first & other) == (6, True, first, set())


@pytest.mark.parametrize(
    ("sampling", "message"),
    [({"top_p": 3}, "sampling.top_p is wrong"), ({"sed": 1}, "no setting sampling.sed.*seed")],
)
def test_a_wrong_one_is_named(sampling, message):
    with pytest.raises(ripieno.InputError, match=message):
        ripieno.ask("q", sampling=sampling)
