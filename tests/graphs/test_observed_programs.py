"""What a program opened, missed and wrote comes from the sandbox, and decides what its result is worth."""

import pytest

from ripieno import ask
from support.scripted import consult, final, program, scripted

SMALL = {"sales.csv": "amount\n10\n20\n"}
LARGE = {"sales.csv": "amount\n" + "1000\n" * 4000}
COUNTING = (
    "from pathlib import Path\nans = sum(len(p.read_text().splitlines()) for p in Path('{}').rglob('*.py'))"
)


def compute(question, *replies, **options):
    model = scripted(final(0), plan="arithmetic", program=list(replies))
    return model, ask(question, model=model, **options)


@pytest.mark.parametrize(
    "code",
    [
        COUNTING.format("./src"),
        "import os\nans = sum(len(names) for _, _, names in os.walk('src'))",
        "import os\nans = len(os.listdir('.'))",
        "ans = len(open('src/main.py').readlines())",
    ],
)
def test_a_count_of_files_that_are_not_attached_is_unknown(code):
    model, result = compute("How many lines are there under ./src?", program(code))
    assert (result["status"], result["usage"]["calls"]) == ("unknown", 3)
    assert "only what is attached" in result["answer"] and "no files" in model.heard("program")[0].text


def test_a_program_that_found_only_some_of_the_users_paths_is_doubted():
    code = f"{COUNTING.format('src')} + len(list(Path('tests').glob('*')))"
    _, result = compute("Lines in src and tests?", program(code), files={"src/a.py": "a\nb\n"})
    assert (result["answer"], result["status"]) == ("2", "disputed")
    assert [(one["kind"], "tests" in one["text"]) for one in result["doubts"]] == [("input", True)]


def test_a_path_that_the_user_never_named_raises_no_alarm():
    code = "import os\nans = 0 if os.path.exists('cache.json') else 6 * 7"
    assert compute("Six sevens?", program(code))[1]["status"] == "agreed"


def test_no_conductor_or_writer_is_handed_a_count_of_nothing():
    code = program(COUNTING.format("src") + "\nprint(ans)")
    model = scripted("I can't see them.", plan="report", calculation=code)
    assert (
        ask("Report on src.", model=model)["status"] == "answered" and "It gave" not in model.prompts[-1].text
    )
    model = scripted(conductor=[consult("Python", "Count."), final("?")], python=code)
    ask("Lines in src?", strategy="meta", model=model)
    assert "only what is attached" in model.prompts[-1][-1].text


@pytest.mark.parametrize(("files", "status"), [(SMALL, "answered"), (LARGE, "disputed")])
def test_a_variable_that_is_named_like_the_table_is_not_the_table(files, status):
    typed = program("sales = [100, 100, 100]\nans = sum(sales)")
    assert compute("The total?", typed, files=files)[1]["status"] == status
    read = program("import glob\nans = sum(map(int, list(open(glob.glob('*')[0]))[1:]))")
    assert compute("The total?", read, files=files)[1]["status"] == "agreed"


def test_a_programmer_can_say_that_the_question_needs_no_file():
    _, result = compute("And 347 times 289?", program("ans = 347 * 289") + "\n<own>all</own>", files=LARGE)
    assert (result["answer"], result["status"]) == ("100283", "agreed")


def writing(content, name="out.csv"):
    return program(f"ans = len(open('sales.csv').readlines())\nopen({name!r}, 'w').write({content!r})")


@pytest.mark.parametrize(
    ("other", "status"),
    [
        (writing("n\n1\n3\n"), "disputed"),
        (writing("N\r\n2.0\r\n1.0\r\n", "clean.csv"), "agreed"),
        (writing(",n\n0,1\n1,2\n"), "agreed"),
        (writing("another chart", "chart.svg"), "agreed"),
    ],
)
def test_programs_with_one_count_agree_only_if_their_tables_do(other, status):
    _, result = compute("Clean it. How many?", writing("n\n1\n2\n"), other, files=SMALL, max_calls=3)
    assert (result["answer"], result["status"], len(result["outputs"])) == ("3", status, 1)
    assert all("different table" in doubt["text"] for doubt in result["doubts"])


@pytest.mark.parametrize("question", ["./src目录下有多少行代码？", "How many lines does my project have?"])
def test_a_missing_folder_counts_however_the_user_spoke_of_it(question):
    assert compute(question, program(COUNTING.format("src")))[1]["status"] == "unknown"


def test_a_program_that_mistakes_an_attached_files_folder_only_fails():
    wrong, right = (program(f"ans = len(open('{path}sales.csv').readlines())") for path in ("data/", ""))
    _, result = compute("Rows of sales?", wrong, wrong, right, files=SMALL, agents=["program"])
    assert (result["answer"], result["status"]) == ("3", "agreed")


def test_under_a_check_a_missing_folder_gives_no_answer():
    _, result = compute("Lines in src?", program(COUNTING.format("src")), check=lambda _: False, max_calls=3)
    assert result["answer"] is None
