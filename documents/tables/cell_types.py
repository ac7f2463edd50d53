"""A cell's type, as the number format with which to write it again. A text has none."""

from datetime import date, datetime, time

GENERAL = "General"
TRUTH = "TRUE"
"""Excel has no such format. It stands for a truth value."""
DATE, DATE_AND_TIME, TIME = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss"

BY_TYPE = {float: GENERAL, int: GENERAL, bool: TRUTH, date: DATE, datetime: DATE_AND_TIME, time: TIME}
