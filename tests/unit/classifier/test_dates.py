from datetime import UTC, datetime

import pytest

from tests.support.classifying import builtin, classify, region


def local(code, moment):
    return moment and str(datetime.fromisoformat(moment).astimezone(region(code).timezone))[:19]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("cn", "3天前", "2026-03-07 12:00:00"),
        ("cn", "半小时前", "2026-03-10 11:30:00"),
        ("cn", "一个月前", "2026-02-10 12:00:00"),
        ("cn", "昨天", "2026-03-09 00:00:00"),
        ("cn", "昨天 18:30", "2026-03-09 18:30:00"),
        ("cn", "13:30发布", "2026-03-09 13:30:00"),
        ("cn", "12-31发布", "2025-12-31 00:00:00"),
        ("cn", "2026年3月8日", "2026-03-08 00:00:00"),
        ("cn", "26/03/08", "2026-03-08 00:00:00"),
        ("cn", "2026/3/8 下午3:20", "2026-03-08 15:20:00"),
        ("hk", "2小時前", "2026-03-10 10:00:00"),
        ("hk", "2026-03-08T23:30:00.123Z", "2026-03-09 07:30:00"),
        ("hk", "2026-3-1", "2026-03-01 00:00:00"),
        ("hk", "1773100000000", "2026-03-10 07:46:40"),
        ("hk", "Tue, 10 Mar 2026 01:00:00 +0000", "2026-03-10 09:00:00"),
        ("au", "08/03/26", "2026-03-08 00:00:00"),
        ("us", "02/03/26", "2026-02-03 00:00:00"),
        ("au", "Just posted", "2026-03-10 12:00:00"),
        ("au", "30+ days ago", "2026-02-08 12:00:00"),
        ("au", "5m ago", "2026-03-10 11:55:00"),
        ("au", "Listed forty two minutes ago", "2026-03-10 11:18:00"),
        ("au", "an hour ago", "2026-03-10 11:00:00"),
        ("au", "March 8, 2026", "2026-03-08 00:00:00"),
        ("au", "Posted 2 March, closes 30 March", "2026-03-02 00:00:00"),
        ("au", "31/02/2026", None),
        ("au", "3-5 years", None),
        ("cn", "置顶", None),
        ("nowhere", "02/03/2026", None),
        ("nowhere", "25/02/2026", "2026-02-25 00:00:00"),
    ],
)
def test_posted_is_read_in_the_regions_zone_and_order(code, text, expected):
    result = classify(code, posted=text)
    assert local(code, result.fields.get("posted_at")) == expected
    assert result.unmatched == (() if expected else (("posted", text),))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("au", "2026-03-31", "2026-03-31 23:59:59"),
        ("au", "10 March", "2026-03-10 23:59:59"),
        ("cn", "1月5日", "2027-01-05 23:59:59"),
        ("au", "31/03/2026 5pm", "2026-03-31 17:00:00"),
        ("au", "Closes 5:00pm AWST 31 March 2026", "2026-03-31 20:00:00"),
        ("au", "1 Mar 2026 - 31 Mar 2026", "2026-03-31 23:59:59"),
        ("hk", "2026-03-31T00:00:00Z", "2026-03-31 08:00:00"),
        ("au", "3 days left", "2026-03-13 23:59:59"),
        ("au", "Closes today", "2026-03-10 23:59:59"),
        ("au", "Apply today", None),
        ("au", "Posted 1 March 2026", None),
        ("au", "2 days ago", None),
        ("au", "12 month contract", None),
        ("au", "March 2026", None),
        ("au", "1970-01-01", None),
        ("au", "9999-12-31", None),
    ],
)
def test_a_closing_date_is_read_only_when_sure(code, text, expected):
    assert local(code, classify(code, valid_through=text).fields.get("valid_through")) == expected


def test_hours_ago_are_elapsed_time_across_the_end_of_summer_time():
    now = datetime(2026, 4, 4, 20, tzinfo=UTC)
    assert builtin("au").classify({"posted": "10h ago"}, now).fields["posted_at"] == "2026-04-04T10:00:00Z"


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("hk", "3/9/2026", None),
        ("us", "9/3/2026", None),
        ("hk", "9/3/2026", "2026-03-09 00:00:00"),
        ("hk", "3/9/2025", "2025-09-03 00:00:00"),
        ("hk", "11/3/2026", "2026-03-11 00:00:00"),
    ],
)
def test_a_posting_date_that_is_past_only_with_day_and_month_swapped_is_unknown(code, text, expected):
    assert local(code, classify(code, posted=text).fields.get("posted_at")) == expected
