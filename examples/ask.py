"""Ask a question, and see how far the answer can be trusted and how many calls it took."""

import ripieno

result = ripieno.ask("What is the sum of the primes below 1000?")
print(result["answer"], result["status"])
# > 76127 agreed
print(result["usage"]["calls"], "calls")
# > 3 calls
