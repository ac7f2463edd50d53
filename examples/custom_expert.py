"""Give the conductor an expert of your own. Its docstring tells the conductor what it is for."""

import ripieno

STOCK = {"bolts": 1200, "nuts": 950, "washers": 4300}


def stock(instruction: str) -> str:
    """Knows how many of each part are in our warehouse. Name the parts."""
    counts = [f"{part}: {count}" for part, count in STOCK.items() if part in instruction.lower()]
    return "\n".join(counts) or f"No such part. We stock {', '.join(STOCK)}."


result = ripieno.ask("How many more bolts than nuts do we have?", experts={"Stock": stock})
print(result["answer"])
# > 250
