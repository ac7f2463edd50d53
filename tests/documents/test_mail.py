import base64
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ripieno import InputError, ask
from ripieno.documents import limits
from ripieno.documents.contents import suffix_in
from ripieno.documents.files import for_programs, named_apart, replacing, take_in, with_origins
from ripieno.documents.mail import read_mail
from support.documents import pdf, text
from support.pictures import encoded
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
    result = ask(
        "q",
        model=model,
        form="text",
        files={"a.eml": bytes(mail("Hi", ("old.doc", b"x")))},
        cross_check=False,
    )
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


@pytest.mark.parametrize(
    "to", ["Bo <b@example.org>; Cy <c@example.org>", "Sales [Ext] <c@example.org>", "bo@", "<"]
)
def test_addresses_are_given_as_they_were_written(to):
    assert read_mail("a.eml", f"to: {to}\n\nHi".encode())[0] == f"To: {to}\n\nHi"


def test_an_empty_alternative_hides_no_body():
    message = mail("The price is 7.")
    message.add_alternative("<html><body> </body></html>", subtype="html")
    assert read_mail("a.eml", bytes(message))[0].endswith("The price is 7.")


def test_a_mail_that_is_attached_in_base64_is_decoded():
    headers = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    [inner] = read_mail("a.eml", headers + base64.encodebytes(bytes(mail())))[1]
    assert inner.content == bytes(mail())


def test_an_attachment_is_read_by_its_type_whatever_its_dots_or_its_charset():
    message, bill = mail(), pdf(text(72, 700, "Total 704"))
    message.add_attachment(bill, "application", "pdf", filename="Bill 02.09.2024")
    message.add_attachment(bill + b"\xff", "text", "plain", filename="b.pdf", params={"charset": "utf-8"})
    files = take_in({"a.eml": bytes(message)})
    assert [files[name]["text"] for name in files["a.eml"]["enclosed"]] == ["Total 704"] * 2


@pytest.mark.parametrize(("width", "status"), [(120, "disputed"), (900, "answered")])
def test_a_logo_does_not_stop_quotes_from_being_looked_up(width, status):
    message = mail("The total is 1,400 euros.")
    for _ in range(2):
        message.add_related(encoded(Image.new("L", (width, 40)), "PNG"), "image", "png", cid="<a>")
    files = take_in({"a.eml": bytes(message)})
    model = scripted("Much.\n<sources>\nThe total is 4,100 euros\n</sources>")
    assert ask("q", model=model, form="text", files=files)["status"] == status
    assert len(files) == (2 if width == 120 else 3)


def from_path(path, *attached):
    return with_origins(take_in({"a.eml": bytes(mail("Hi", *attached))}), {"a.eml": path})


def test_in_a_follow_up_a_mail_is_renamed_or_replaced_with_its_attachments():
    files = from_path("/2023/a.eml", ("old.txt", b"1"))
    files = replacing(files, named_apart(from_path("/2024/a.eml", ("new.txt", b"2")), files))
    assert files["2024/a.eml"]["enclosed"] == ["2024/a.eml.files/new.txt"]
    files = replacing(files, named_apart(from_path("/2023/a.eml"), files))
    assert [*files] == ["a.eml", "2024/a.eml", "2024/a.eml.files/new.txt"]


def test_a_follow_ups_files_never_take_each_others_names():
    new = with_origins(
        take_in({"a.eml": "1", "b/a.eml": "2"}), {"a.eml": "/c/b/a.eml", "b/a.eml": "/d/b/a.eml"}
    )
    assert [*named_apart(new, from_path("/a.eml"))] == ["c/b/a.eml", "b/a.eml"]
