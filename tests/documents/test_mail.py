from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ripieno import InputError, ask
from ripieno.documents import limits
from ripieno.documents.contents import suffix_in
from ripieno.documents.files import for_programs, take_in
from ripieno.documents.mail import read_mail
from support.documents import pdf, text
from support.scripted import scripted


def mail(body="Grüße", *attached, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Åsa <asa@example.com>", "Your bill"
    message.set_content(body, **options)
    for name, content in attached:
        if isinstance(content, bytes):
            message.add_attachment(content, "application", "octet-stream", filename=name)
        else:
            message.add_attachment(content, filename=name)
    return message


@pytest.mark.parametrize(
    "message",
    [
        mail(cte="base64"),
        mail(charset="iso-8859-1", cte="quoted-printable"),
        mail("<style>p {}</style><p>Grüße</p>", subtype="html"),
    ],
)
def test_a_mail_is_its_headers_and_its_body_however_that_is_encoded(message):
    assert suffix_in(bytes(message)) == ".eml"
    for content in (bytes(message), message.as_string(policy=message.policy.clone(cte_type="7bit"))):
        read = take_in({"a.eml": content})["a.eml"]
        assert read["text"] == "From: Åsa <asa@example.com>\nSubject: Your bill\n\nGrüße"


def test_attachments_are_files_of_their_own_for_models_and_programs():
    attached = [("bill.pdf", pdf(text(72, 700, "Total 704"))), ("../n.csv", b"n\n1\n"), ("n.csv", b"n\n2\n")]
    files = take_in({"a.eml": bytes(mail("Hi", *attached))})
    assert [*files] == ["a.eml", "a.eml.files/bill.pdf", "a.eml.files/n.csv", "a.eml.files/n-2.csv"]
    assert files["a.eml.files/bill.pdf"]["text"] == "Total 704"
    assert for_programs(files)["a.eml.files/n-2.csv"] == "n\n2\n"
    assert take_in(files) == take_in({"a.eml": files["a.eml"]}, files) == files


def test_an_attachment_that_cannot_be_read_is_named_to_the_model_and_the_user():
    model = scripted("Done.")
    result = ask("q", model=model, form="text", files={"a.eml": bytes(mail("Hi", ("old.doc", b"x")))})
    assert all("old.doc can't be read" in told for told in (*result["remarks"], model.prompts[0].text))
    assert len(result["remarks"]) == 1


def test_mail_within_mail_is_read_to_a_stated_depth():
    message = mail("The deepest")
    for level in range(limits.MAX_MAIL_DEPTH + 1):
        message = mail(f"Level {level}", ("m.eml", message))
    texts = "".join(file["text"] for file in take_in({"a.eml": bytes(message)}).values())
    assert "Level 0" in texts and "The deepest" not in texts and "within more than 5 mails" in texts


def test_attachments_count_towards_the_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        take_in({"a.eml": bytes(mail("Hi", ("a.txt", b"a"), ("b.txt", b"b")))})


WHOLE = bytes(mail("Hi", ("n.csv", b"n\n1\n"), ("m.eml", mail())))


@settings(max_examples=100)
@given(st.integers(0, len(WHOLE)), st.integers(0, 40), st.binary(max_size=3))
def test_a_damaged_mail_is_read_or_clearly_refused(place, length, junk):
    try:
        body, _ = read_mail("a.eml", WHOLE[:place] + junk + WHOLE[place + length :])
    except InputError as error:
        body = str(error)
        assert "a.eml" in body
    assert body.encode().decode() == body


def test_the_sample_mails(shared_data):
    made = take_in({"a.eml": (shared_data / "files/made/mail.eml").read_bytes()})
    assert [file["kind"] for file in made.values()] == ["text", "pages"]


def test_a_space_after_the_encodings_name_changes_nothing():
    data = bytes(mail(cte="base64"))
    assert read_mail("a.eml", data.replace(b"base64", b"base64 ")) == read_mail("a.eml", data)


def test_a_character_set_stands_for_the_wider_one_that_senders_mean():
    data = b"Content-Type: text/plain; charset=shift_jis\n\n" + "①".encode("cp932")
    assert read_mail("a.eml", data)[0] == "①"
