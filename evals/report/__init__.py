"""The terminal table and the HTML page, made from an evaluation's log alone."""
