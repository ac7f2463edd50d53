"""Tables of questions, as people save them."""
