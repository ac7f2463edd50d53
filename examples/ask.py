"""Ask a question, and see how far the answer can be trusted and what it cost."""

import ripieno

result = ripieno.ask("What is the sum of the primes below 1000?")
print(result["answer"])
print(result["status"], result["usage"])
