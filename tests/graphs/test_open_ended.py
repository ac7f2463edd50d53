import pytest

from ripieno import ask
from ripieno.methods.context import WHOLE_FILE
from support.openai_mock import error
from support.pictures import picture
from support.scripted import cut_off, final, program, role_of, scripted

POEM = "Grey water heaves.\n\nThe gulls hold still."


def writing(**replies):
    usual = {
        "cot": final("A poem of the sea."),
        "program": program("ans = ' '.join(['Waves', 'roll'])"),
        "triage": "poetry",
        "other": POEM,
        "conductor": final("ruling"),
    }
    return scripted(**usual | replies)


def test_an_open_ended_request_gets_the_models_whole_reply_to_the_request_alone():
    model = writing()
    result = ask("Write a poem.", model=model)
    assert (result["answer"], result["status"], result["stop"]) == (POEM, "answered", "done")
    assert [prompt.role for prompt in model.prompts[2:]] == ["triage", "other"]
    assert model.prompts[-1].text == "Write a poem."


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("```sql\nSELECT 1;\n```", "SELECT 1;"),
        ("Use this:\n```sql\nSELECT 1;\n```", "Use this:\n```sql\nSELECT 1;\n```"),
        ("It halves twice, to \\boxed{4}.\nAnswer: 4", "It halves twice, to \\boxed{4}.\nAnswer: 4"),
    ],
)
def test_only_a_fence_around_the_whole_reply_is_taken_off(reply, answer):
    assert ask("q", model=writing(other=reply))["answer"] == answer


@pytest.mark.parametrize("kind", ["code", "Explanation.", "**advice**\n"])
def test_the_kind_is_read_in_any_case_and_markup(kind):
    assert ask("q", model=writing(triage=kind))["answer"] == POEM


@pytest.mark.parametrize("kind", ["puzzle", "list", "not text", final("42"), cut_off("text")])
def test_any_other_kind_leaves_the_question_to_programs_and_the_conductor(kind):
    model = writing(triage=kind)
    assert ask("q", model=model)["answer"] == "ruling"
    assert (len(model.heard("triage")), len(model.heard("program"))) == (1, 4)


@pytest.mark.parametrize(
    ("kind", "answer"), [("function", POEM), (cut_off("li"), POEM), ("puzzle", "ruling")]
)
def test_where_no_kind_is_named_reasoning_that_gave_code_decides(kind, answer):
    model = writing(cot=final("def double(x):\n    return 2 * x"), triage=kind)
    assert ask("q", model=model)["answer"] == answer


@pytest.mark.parametrize("reply", [cut_off(POEM), "```\n```"])
def test_a_reply_that_is_not_whole_is_never_the_answer(reply):
    assert ask("q", model=writing(other=reply))["answer"] == "ruling"


def test_a_file_past_the_window_goes_to_the_conductor_and_is_not_cut_for_the_writer(openai):
    def respond(body):
        texts = [message["content"] for message in body["messages"]]
        if sum(map(len, texts)) > 6000:
            return error(400, "Too many tokens.", code="context_length_exceeded")
        return {"triage": "summary", "conductor": final("ruling")}.get(role_of(texts), "It begins well.")

    openai.reply = respond
    assert ask("Summarise it.", files={"notes.txt": "word " * 2000})["answer"] == "ruling"


@pytest.mark.parametrize(
    ("replies", "options"),
    [
        ({"cot": final("12 apples")}, {}),
        ({}, {"check": lambda answer: answer == "ruling"}),
        ({}, {"experts": {"Archivist": lambda instruction: "Found."}}),
        ({}, {"files": {"log.txt": "x" * (WHOLE_FILE + 1)}}),
    ],
)
def test_numbers_checks_own_experts_and_long_files_are_not_for_the_writer(replies, options):
    model = writing(**replies)
    assert ask("q", model=model, **options)["answer"] == "ruling"
    assert not model.heard("triage")


def test_the_writer_sees_the_attachments_and_triage_does_not():
    model = writing()
    attached = {"images": [picture()], "files": {"notes.txt": "High tide at noon."}}
    assert ask("Describe it.", model=model, agents=["cot", "program"], **attached)["answer"] == POEM
    sorting, written = (str([message.content for message in prompt]) for prompt in model.prompts[2:])
    assert [part in written for part in ("High tide", "data:image")] == [True, True]
    assert [part in sorting for part in ("High tide", "data:image")] == [False, False]


@pytest.mark.parametrize(
    ("calls", "outcome"), [(2, (None, "calls")), (3, (None, "calls")), (4, (POEM, "done"))]
)
def test_triage_and_the_writer_keep_to_the_budget(calls, outcome):
    result = ask("q", model=writing(), max_calls=calls)
    assert (result["answer"], result["stop"], result["usage"]["calls"]) == (*outcome, calls)
