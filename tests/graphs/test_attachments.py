import pytest

from ripieno import ask
from support.pictures import picture
from support.scripted import consult, debaters, final, program, scripted

SUM = "import csv\nans = sum(int(row['n']) for row in csv.DictReader(open('data.csv')))"


def table(rows):
    return "n\n" + "".join(f"{n}\n" for n in range(rows))


def images_in(prompt):
    blocks = [block for message in prompt if isinstance(message.content, list) for block in message.content]
    return [block["image_url"]["url"] for block in blocks if block["type"] == "image_url"]


def test_images_choose_the_image_methods_and_reach_every_call():
    model, images = scripted(final(1)), [picture(8), picture(9)]
    result = ask("q", strategy="debate", model=model, images=images, rounds=1)
    assert [step["method"] for step in result["steps"] if step["kind"] == "agent"] == [
        "standard",
        "ccot",
        "ddcot",
    ]
    assert [images_in(prompt) for prompt in model.prompts] == [images] * 5


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image_url", "image_url": {"url": picture()}},
        {"type": "image", "base64": picture().partition(",")[2], "mime_type": "image/png"},
    ],
)
def test_the_conductor_and_its_experts_see_an_image_from_a_chat_message(block):
    model = scripted(conductor=[consult("A", "look"), final(1)], expert="a square")
    ask(
        messages=[{"role": "user", "content": [{"type": "text", "text": "q"}, block]}],
        strategy="meta",
        model=model,
    )
    assert [images_in(prompt) for prompt in model.prompts] == [[picture()]] * 3


def test_a_sum_over_a_large_file_is_exact_and_its_size_does_not_lengthen_prompts():
    lengths = {}
    for rows in (10_000, 100_000):
        model = scripted(program=program(SUM))
        result = ask("Sum n.", strategy="program", model=model, files={"data.csv": table(rows)})
        assert result["answer"] == str(sum(range(rows)))
        assert f"{rows:,}" in model.prompts[0].text
        lengths[rows] = len(model.prompts[0].text)
    assert lengths[100_000] <= 1.1 * lengths[10_000]


def test_debaters_see_a_small_file_whole():
    model = debaters(3, 3, SUM)
    ask("Sum n.", strategy="debate", model=model, files={"data.csv": table(3)}, rounds=1)
    assert all(table(3) in prompt.text for prompt in model.prompts)


def test_an_expert_sees_only_the_files_that_the_conductor_names():
    turn = f"{consult('A', 'Read notes.txt.')}\n{consult('B', 'Think of old-notes.txt.')}"
    model = scripted(conductor=[turn, final(1)], expert="done")
    ask("q", strategy="meta", model=model, files={"notes.txt": "first secret", "other.txt": "second secret"})
    seen = {
        prompt.text[15]: ("first" in prompt.text, "second" in prompt.text) for prompt in model.heard("expert")
    }
    assert seen == {"A": (True, False), "B": (False, False)}
