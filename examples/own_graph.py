"""A Ripieno graph as a node in a LangGraph of your own. The two share the keys that both states name."""

from typing import TypedDict

from langgraph.graph import START, StateGraph

from ripieno.graphs.auto import graph as ripieno_graph


class Ticket(TypedDict, total=False):
    question: str
    answer: str | None
    status: str
    reply: str


def write_reply(ticket: Ticket) -> Ticket:
    if ticket.get("status") in ("verified", "agreed"):
        return {"reply": f"The answer is {ticket.get('answer')}."}
    return {"reply": "A colleague will get back to you."}


builder = StateGraph(Ticket)
builder.add_sequence([("solve", ripieno_graph), write_reply])
builder.add_edge(START, "solve")

print(builder.compile().invoke({"question": "What do 17 seats cost at $23 each?"})["reply"])
# > The answer is 391.
