"""Tools, follow-ups, interrupts and callbacks lose none of the evidence."""

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from ripieno import InputError, ask
from ripieno.graphs import auto
from support.command_line import cli
from support.scripted import consult, final, program, role_of, scripted

THREAD = {"configurable": {"thread_id": "t"}}


@pytest.mark.parametrize(("conducted", "status"), [(100283, "agreed"), (100383, "disputed")])
def test_with_an_irrelevant_tool_the_conductors_answer_is_one_attempt(conducted, status):
    model = scripted(
        final(100283), plan="arithmetic", conductor=final(conducted), program=program("ans = 347 * 289")
    )
    result = ask("What is 347 times 289?", model=model, experts={"Weather": str})
    assert (result["answer"], result["status"]) == ("100283", status)


def test_attempts_see_what_a_tool_returned_and_not_the_conductors_answer():
    calls = []
    model = scripted(final(38), plan="fact", conductor=[consult("Days", "May?"), f"Twice.\n{final(38)}"])
    result = ask("q", model=model, experts={"Days": lambda said: calls.append(said) or "19 days"})
    (attempt,) = model.heard("cot")
    assert ("19 days" in attempt.text, "38" in attempt.text) == (True, False)
    assert (result["status"], calls) == ("agreed", ["May?"])


def test_what_all_take_from_the_users_own_model_is_one_opinion():
    model = scripted(final("Void"), plan="fact", conductor=[consult("Lawyer", "Valid?"), final("Void")])
    assert ask("q", model=model, experts={"Lawyer": scripted("It is void.")})["status"] == "answered"


CODE = """\
rows = [int(n) for n in list(open('sales.csv'))[1:]]
print('Refunds are left out.')
ans = sum(n for n in rows if n > 0)"""
SALES = {"sales.csv": "amount\n10\n-3\n20\n"}


def has_the_work(text):
    return "if n > 0" in text and "Refunds are left out." in text


def test_a_follow_up_on_a_thread_sees_the_program_and_the_remarks():
    model = scripted("No.", plan=["arithmetic", "text"], program=program(CODE))
    saver = InMemorySaver()
    for question in ("The total?", "Does that include refunds?"):
        ask(question, model=model, files=SALES, checkpointer=saver, thread_id="t")
    assert has_the_work(model.heard("writer")[0].text)
    assert "The total?" in model.heard("plan")[1].text


def test_a_follow_up_in_a_chat_that_the_caller_keeps_sees_them_too():
    context = {"model": (model := scripted("No.", plan=["arithmetic", "text"], program=program(CODE)))}
    chat = auto.graph.invoke({"messages": [("user", "The total?")], "files": SALES}, context=context)[
        "messages"
    ]
    assert chat[-1].response_metadata["remarks"] == ["Refunds are left out."]
    auto.graph.invoke({"messages": [*chat, ("user", "Does that include refunds?")]}, context=context)
    assert has_the_work(model.heard("writer")[0].text)


def test_a_follow_up_on_the_command_line_sees_them_too(openai, tmp_path):
    (tmp_path / "sales.csv").write_text(SALES["sales.csv"])
    openai.reply = lambda body: (
        "arithmetic" if role_of([one["content"] for one in body["messages"]]) == "plan" else program(CODE)
    )
    assert "Remark: Refunds are left out." in cli("ask", "--file", "sales.csv", "The total?").stderr
    for question in ("And by month?", "And by year?"):
        cli("ask", "-c", question)
    assert str(openai.requests[-1]).count("<work>") == 2 and has_the_work(str(openai.requests[-1]))


def approving():
    model = scripted(final("yes"), plan="fact", conductor=[consult("Approver", "May I?"), final("yes")])
    return {"model": model, "experts": {"Approver": lambda instruction: interrupt(instruction)}}


@pytest.mark.parametrize("kept", [{}, {"checkpointer": InMemorySaver()}])
def test_ask_refuses_an_interrupt(kept):
    with pytest.raises(InputError, match=r"interrupt.*checkpointer"):
        ask("q", **approving(), **kept)


def test_a_graph_waits_at_an_interrupt_and_repeats_no_call():
    graph, context = auto.build(InMemorySaver()), approving()
    (waiting,) = graph.invoke({"question": "q"}, THREAD, context=context)["__interrupt__"]
    result = graph.invoke(Command(resume="Granted."), THREAD, context=context)
    assert (waiting.value, result["status"], len(context["model"].prompts)) == ("May I?", "agreed", 4)
    assert "Granted." in result["explanation"]


def test_callbacks_hear_each_call_with_its_speaker():
    class Listener(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, *, metadata, **_):
            heard.append((metadata["ripieno_role"], metadata["ripieno_speaker"], metadata["mine"]))

    heard, model = [], scripted(plan="arithmetic", program=program("ans = 6 * 7"))
    config = {"callbacks": [Listener()], "metadata": {"mine": 1}}
    auto.graph.invoke({"question": "q"}, config, context={"model": model})
    assert sorted(heard) == [("plan", "Plan", 1), ("program", "program 1", 1), ("program", "program 2", 1)]
