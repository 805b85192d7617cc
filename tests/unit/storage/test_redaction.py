import pytest

from crawler.storage.redaction import mask, redacted


@pytest.mark.parametrize(
    ("country", "text", "masked"),
    [
        ("HK", "Write to o'neil+jobs@hr.example.com.hk.", "Write to [email]."),
        ("HK", "電郵至hr＠example.hk申請, or hr [at] example [dot] hk", "電郵至[email]申請, or [email]"),
        ("HK", "請致電2345 6789或WhatsApp 91234567。", "請致電[phone]或WhatsApp [phone]。"),
        ("HK", "Ask Amy: +852 2345-6789 / 6123 4567", "Ask Amy: [phone] / [phone]"),
        ("HK", "Tel: 2500-3000", "Tel: [phone]"),
        ("CN", "联系王先生13812345678，座机0755-86013388", "联系王先生[phone]，座机[phone]"),
        ("AU", "Sam is on 0412 345 678, (02) 9876 5432 or 1300 123 456", "Sam is on [phone], [phone] or [phone]"),
        (None, "Reach us: +44 20 7946 0958", "Reach us: [phone]"),
    ],
)
def test_contacts_are_masked(country, text, masked):
    assert mask(text, country) == masked


@pytest.mark.parametrize(
    "text",
    [
        "HK$25,000 - 30,000",
        "2500-3000 a week",
        "2024-2025 intake",
        "by 2026-03-08",
        "0900-1800",
        "Ref: 23456789",
        "5 @ $20.50",
    ],
)
def test_pay_dates_and_hours_stay(text):
    assert mask(text, "HK") == text


def test_html_loses_its_contact_links_and_contacts_that_tags_split():
    html = '<p><a href="mailto:hr@a.hk" rel="x">Mail</a> <b>R&amp;D</b></p><li>hr<b>@a.hk</b> 2345&nbsp;6789</li>'
    assert redacted({"description_html": html, "apply_url": "http://a.hk/?to=hr%40a.hk"}, "HK") == {
        "description_html": '<p><a rel="x">Mail</a> <b>R&amp;D</b></p><li>[email] [phone]</li>'
    }
