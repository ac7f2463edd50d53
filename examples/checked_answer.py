"""Say what a right answer looks like. A wrong one goes back to the model with your reason."""

import ripieno


def check(answer: str) -> bool | str:
    number = int(answer)
    return number * (number + 1) == 1806 or f"{number} times {number + 1} is not 1806."


result = ripieno.ask("Which positive integer, times the next one, gives 1806?", check=check, max_calls=10)
print(result["answer"], result["status"])
# > 42 verified
