import asyncio
import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver

from ripieno import InputError, ask
from ripieno.documents.blocks import read_block
from ripieno.documents.images import MAX_IMAGES
from ripieno.graphs import auto
from support.pictures import picture
from support.scripted import consult, final, program, scripted

THREAD = {"configurable": {"thread_id": "t"}}
PNG = picture().partition(",")[2]
CSV = base64.b64encode(b"item,price\ntoner,84\n").decode()
CSV_URL = f"data:text/csv;base64,{CSV}"


def user(text, *blocks):
    return {"role": "user", "content": [{"type": "text", "text": text}, *blocks]}


def text_file(name, text):
    return {"type": "file", "base64": base64.b64encode(text.encode()).decode(), "filename": name}


def images_in(message):
    blocks = [] if isinstance(message.content, str) else message.content
    return [block["image_url"]["url"] for block in blocks if block["type"] == "image_url"]


def prompt_for(*messages):
    model = scripted("Fine.")
    ask(messages=messages, model=model, form="text")
    return model.prompts[-1]


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image_url", "image_url": {"url": picture(), "detail": "low"}},
        {"type": "image_url", "image_url": picture()},
        {"type": "input_image", "image_url": picture()},
        {"type": "image", "url": picture()},
        {"type": "image", "base64": PNG, "mime_type": "image/png"},
        {"type": "image", "source_type": "base64", "data": PNG, "mime_type": "image/png"},
        {"type": "image", "mimeType": "image/png", "data": PNG, "metadata": {"name": "a.png"}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}},
    ],
)
def test_an_image_arrives_in_every_shape(block):
    assert images_in(prompt_for(user("q", block))[-1]) == [picture()]


@pytest.mark.parametrize(
    ("block", "name"),
    [
        ({"type": "file", "file": {"file_data": CSV_URL, "filename": "a.csv"}}, "a.csv"),
        ({"type": "file", "file": {"file_data": CSV_URL}}, "attachment.csv"),
        ({"type": "input_file", "file_data": CSV, "filename": "C:\\mine\\a.csv"}, "a.csv"),
        ({"type": "file", "base64": CSV, "mime_type": "text/csv", "extras": {"filename": "a"}}, "a.csv"),
        ({"type": "file", "source_type": "base64", "data": CSV, "mime_type": "text/csv"}, "attachment.csv"),
        (
            {"type": "file", "mimeType": "text/csv", "data": CSV, "metadata": {"filename": "../a.csv"}},
            "a.csv",
        ),
        ({"type": "file", "source_type": "text", "text": "toner,84"}, "attachment.txt"),
        ({"type": "text-plain", "text": "toner,84", "mime_type": "text/plain", "title": "a"}, "a.txt"),
        ({"type": "document", "source": {"type": "text", "data": "toner,84"}}, "attachment.txt"),
    ],
)
def test_a_file_arrives_in_every_shape(block, name):
    text = prompt_for(user("q", block)).text
    assert f"The file {name}:" in text
    assert "toner,84" in text


BAD = {
    "not a link, a path or an id": {"type": "file", "file": {"file_id": "file-1"}},
    "must be a data URL": {"type": "image", "url": "http://127.0.0.1:1/cat.png"},
    "not valid base64": {"type": "file", "base64": "no base64!"},
    "but not 'audio'": {"type": "audio", "base64": CSV},
    "a.pdf": text_file("a.pdf", "%PDF-1.7 and no more"),
}


@pytest.mark.parametrize("reason", BAD)
def test_a_bad_attachment_is_refused_and_does_not_spoil_the_rest_of_the_chat(reason):
    graph, model = auto.build(InMemorySaver()), scripted("Fine.")
    with pytest.raises(InputError, match=reason):
        graph.invoke({"messages": [user("q", BAD[reason])]}, THREAD, context={"model": model})
    graph.invoke({"messages": [user("Never mind.")]}, THREAD, context={"model": model})
    assert "could not be read" in (told := model.prompts[-1][0].text)
    assert reason in told


KEYS = st.sampled_from(["type", "data", "url", "file", "source", "text", "filename", "base64", "mime_type"])
VALUES = st.sampled_from(["text", CSV, CSV_URL, "data:", "..", None, 7]) | st.text(max_size=9)


@given(
    st.sampled_from(["file", "image", "text-plain"]),
    st.dictionaries(KEYS, VALUES | st.dictionaries(KEYS, VALUES)),
)
def test_any_block_is_read_or_refused(kind, fields):
    try:
        read = read_block(fields | {"type": kind})
    except InputError:
        return
    assert isinstance(read.url, str) if kind == "image" else "/" not in read.name


def test_an_attachment_with_no_words_is_a_question():
    assert "toner,84" in prompt_for({"role": "user", "content": [text_file("a.txt", "toner,84")]}).text


def test_each_image_stays_in_its_turn_and_the_oldest_give_way():
    urls = [picture(9 + n) for n in range(18)]
    turns = [
        one for url in urls for one in (user("This?", {"type": "image", "url": url}), ("ai", "A square."))
    ]
    asked = prompt_for(*turns[:-1])[::2]
    assert [images_in(one) for one in asked] == [[], [], *([url] for url in urls[-MAX_IMAGES:])]
    assert "no longer shown" in asked[0].text


def test_two_files_of_one_name_are_both_shown_and_a_repeat_once():
    first, second = text_file("bill.txt", "toner 84"), text_file("bill.txt", "paper 12")
    prompt = prompt_for(user("a", first), ("ai", "b"), user("c", second, first))
    assert prompt[0].text == "a\n\n[Attached: bill.txt]"
    assert prompt.text.count("toner 84") == 1
    assert "The file bill-2.txt:\n<file>\npaper 12" in prompt.text


def test_a_last_turn_by_system_is_a_rule_unless_no_question_is_open():
    assert [one.text for one in prompt_for(("user", "q"), ("system", "Be brief."))] == ["Be brief.", "q"]
    titled = prompt_for(("user", "q"), ("ai", "a"), ("system", "Give a title."))
    assert [(one.type, one.text) for one in titled] == [
        ("human", "q"),
        ("ai", "a"),
        ("human", "Give a title."),
    ]
    assert [one.text for one in prompt_for(("system", "Say hello."))] == ["Say hello."]


@pytest.mark.parametrize("first", [{"question": "Total?"}, {"messages": [("user", "Total?")]}])
def test_a_follow_ups_program_reads_the_earlier_file_and_a_new_one_replaces_it(first):
    model = scripted(program("ans = sum(map(int, open('bill.txt')))"), plan="arithmetic")
    graph, context = auto.build(InMemorySaver()), {"model": model}
    graph.invoke({**first, "files": {"bill.txt": "1\n2"}}, THREAD, context=context)
    assert graph.invoke({"question": "Again?"}, THREAD, context=context)["answer"] == "3"
    corrected = {"messages": [("user", "Now?")], "files": {"bill.txt": "1\n5"}}
    assert graph.invoke(corrected, THREAD, context=context)["answer"] == "6"
    said = [one.text.partition("\n")[0] for one in model.prompts[-1][2:]]
    assert [one for one in said if "Attached" not in one and "work behind" not in one] == [
        "Total?",
        "3",
        "Again?",
        "3",
        "Now?",
    ]


def test_a_removed_message_takes_its_file_with_it():
    graph, model = auto.build(InMemorySaver()), scripted("Fine.")
    first = HumanMessage([text_file("a.txt", "private")], id="first")
    graph.invoke({"messages": [first]}, THREAD, context={"model": model})
    graph.invoke({"messages": [RemoveMessage("first"), ("user", "q")]}, THREAD, context={"model": model})
    assert "private" not in model.prompts[-1].text


def test_follow_ups_store_no_attachment_or_turn_again():
    saver, model = InMemorySaver(), scripted("Fine.")
    options = {"model": model, "checkpointer": saver, "thread_id": "t", "form": "text"}

    def copies():
        return repr((saver.storage, saver.blobs, saver.writes)).count("unmistakable")

    ask("An unmistakable question", files={"a.txt": "an unmistakable file"}, **options)
    ask("And then?", **options)
    after_one = copies()
    for _ in range(5):
        ask("And then?", **options)
    assert (copies(), model.prompts[-1].text.count("unmistakable")) == (after_one, 2)


def test_the_system_input_reaches_experts_too():
    model = scripted("Eleven.", conductor=[consult("Poet", "Muse."), final(1)])
    ask("q", strategy="meta", system="Use metric units.", model=model)
    assert [one.role for one in model.prompts] == ["conductor", "expert", "conductor"]
    assert all("Use metric units." in prompt[0].text for prompt in model.prompts)


@pytest.mark.parametrize("strategy", ["auto", "debate"])
def test_every_prompt_about_a_long_file_begins_with_it(strategy):
    lease, model = "The rent is 900. " * 1000, scripted(final(1), program=program("ans = 1 + 1"))
    ask("Rent?", files={"lease.txt": lease}, strategy=strategy, model=model, form="exact", max_calls=4)
    assert {"cot", "program"} <= {prompt.role for prompt in model.prompts}
    beginning = f"The file lease.txt:\n<file>\n{lease.strip()}"
    assert all(prompt.text.startswith(beginning) for prompt in model.prompts)


@pytest.mark.parametrize("first", [{"question": "Order it."}, {"messages": [("user", "Order it.")]}])
def test_a_follow_up_knows_what_tools_did_even_in_the_conductors_last_turn(first):
    model = scripted("Done.", conductor=[consult("Order", "30 bolts"), final("ready")])
    graph = auto.build(InMemorySaver())
    context = {"model": model, "form": "text", "rounds": 1, "experts": {"Order": lambda text: "No. 7781"}}
    graph.invoke(first, THREAD, context=context)
    graph.invoke({"question": "Its number?"}, THREAD, context=context)
    asked, used, answered, _ = (one.text for one in model.prompts[-1])
    assert (asked, answered) == ("Order it.", "Done.")
    assert "Order with 30 bolts. It returned:\n<result>\nNo. 7781" in used


def test_a_tool_that_outlasts_the_timeout_is_on_record():
    async def order(text):
        await asyncio.sleep(60)

    model = scripted(consult("Order", "30 bolts"))
    result = ask("q", strategy="meta", model=model, experts={"Order": order}, timeout=1, sandbox="off")
    assert (result["stop"], result["steps"][-1]["given"]) == ("time", "30 bolts")
    assert "may have taken effect" in result["explanation"]
