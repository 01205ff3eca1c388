"""Each kind of awkward message in the Enron corpus, written afresh."""

import pytest

from linkcast.errors import LinkcastError
from linkcast.sources.mail import parse_message
from tests.sources.helpers import dates, described, ids, mail, pairs, read, tar_bytes

ANN, BOB, CY = "ann.lee@enron.com", "bob.ray@enron.com", "cy.moss@enron.com"
OWNERS = {
    "maildir/lee-a/sent/1.": mail(ANN, "out@example.com"),
    "maildir/lee-a/sent/2.": mail("pat.aide@enron.com", "out@example.com"),
    "maildir/lee-a/old/sent_items/1.": mail("legal <.lee@enron.com>", "out@example.com"),
    "maildir/ray-b/_sent_mail/1.": mail(BOB, "out@example.com"),
    "maildir/mosss-c/sent_items/1.": mail(CY, "out@example.com"),
}


@pytest.fixture
def corpus(write):
    def read_corpus(*messages, **options):
        files = {f"maildir/ray-b/inbox/{i}.": message for i, message in enumerate(messages)}
        return read(write(tar_bytes(files | OWNERS), "mail.tgz"), directed=True, **options)

    return read_corpus


def test_a_message_links_its_sender_to_each_employee_once(corpus):
    extra = f"Cc: {CY},\n\t{BOB}\nBcc: {CY},\n\t{BOB}\n"
    events = corpus(mail(to=f"x@example.com,\n\t{BOB.upper()}, {ANN}", extra=extra))
    assert pairs(events) == [("lee-a", "mosss-c"), ("lee-a", "ray-b")]
    assert dates(events) == ["2001-05-14T16:30:00"] * 2
    assert described(events) == [("Plans\nSee you at ten.", ["lee-a", "mosss-c", "ray-b"])]


def test_an_owner_has_several_addresses_and_an_assistant_is_not_one(corpus):
    events = corpus(mail("legal <.lee@enron.com>"), mail("pat.aide@enron.com"))
    assert pairs(events) == [("lee-a", "ray-b")]


def test_other_sets_of_employees(corpus, write):
    assert ids(corpus(mail("pat.aide@enron.com"), employees="all")) == [
        "pat.aide@enron.com",
        "ray-b",
    ]
    table = write(f"address,person\n{ANN.title()},Ann\nout@example.com,Out\n", "people.csv")
    assert pairs(corpus(mail(), employees=table)) == [("Ann", "Out")]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (mail(to=None), "without a recipient"),
        (mail(date="Mon, 31 Dec 1979 16:00:00 -0800 (PST)"), "with an impossible date"),
        (mail(date="Sat, 29 Oct 0001 12:00:00 -0800 (PST)"), "with an impossible date"),
        (mail(date="Mon, 4 Jan 2044 08:00:00 -0800 (PST)"), "with an impossible date"),
        (mail(date="Mon, 41 Jan 2001 08:00:00 -0800 (PST)"), "with an impossible date"),
    ],
    ids=["no To", "1979", "0001", "2044", "no such day"],
)
def test_dropped_messages_are_counted(corpus, message, reason):
    events = corpus(mail(), message)
    assert len(events.links) == 1 and events.counts[f"messages {reason} dropped"] == 1


def test_copies_merge_but_a_daily_message_does_not(corpus):
    events = corpus(
        mail(date="Mon, 14 May 2001 13:30:00 -0700 (PDT)", body="See you \nat ten."),
        mail(),
        mail(),
        mail(date="Mon, 14 May 2001 09:31:00 -0700 (PDT)"),
        mail(date="Tue, 15 May 2001 09:30:00 -0700 (PDT)"),
    )
    assert dates(events, "m") == ["2001-05-14T16:30", "2001-05-14T16:31", "2001-05-15T16:30"]
    assert events.counts["copies of a message dropped"] == 2


def test_subjects_alone(corpus):
    assert corpus(mail(), text="subject").documents["text"].to_pylist() == ["Plans"]


def test_a_folder_with_a_message_outside_any_mail_folder(tmp_path):
    for name, message in (OWNERS | {"maildir/ray-b/1.": mail()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(message)
    assert pairs(read(tmp_path / "maildir")) == [("lee-a", "ray-b")]


def test_a_cut_off_archive(write):
    with pytest.raises(LinkcastError, match="cut off"):
        read(write(tar_bytes(OWNERS)[:-30]))


def test_a_subject_with_raw_line_breaks_hides_no_header():
    message = parse_message(mail(subject="Kick-off\n\nRoom: 12", extra=f"Cc: {CY}\n"))
    assert (message.subject, message.recipients) == ("Kick-off Room: 12", (BOB, CY))
    assert message.own_words() == "See you at ten."


def test_encodings():
    printable = "Content-Transfer-Encoding: quoted-printable\n"
    assert parse_message(mail(body="a=3Db, lo=\nng", extra=printable)).own_words() == "a=b, long"
    assert parse_message(mail(body="Caf\xe9 a=3D")).own_words() == "Café a=3D"


@pytest.mark.parametrize(
    "quote",
    [
        " -----Original Message-----\nFrom: \tRay, Bob\nSent:\tMonday",
        "---------------------- Forwarded by Ann Lee/HOU on 05/01/2001 \n04:28 PM ------",
        "Bob Ray@ECT\n05/01/2001 12:30 PM\nTo:\tAnn Lee",
        "\tBob Ray 05/01/2001 10:41 AM \t   To: Ann Lee  cc:",
        '"Ray" <r@example.com> on 05/01/2001 01:02:03 PM\nPlease respond to r@example.com\nTo: Ann',
    ],
)
def test_quoted_mail_is_cut(quote):
    message = parse_message(mail(body=f"Yes, 05/02/2001 10:00 suits.\n\nAnn\n\n{quote}\nOld words"))
    assert message.own_words() == "Yes, 05/02/2001 10:00 suits. Ann"
