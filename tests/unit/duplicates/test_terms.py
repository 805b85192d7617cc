import pytest

from benchmarks.dedup_accuracy import fingerprint, found, joined
from crawler.demo.texts import write_ad
from crawler.duplicates.match import Fingerprint

JOB = write_ad("hk", 0, 1)


def saying(line, **fields):
    return {**JOB, "description": f"{JOB['description']}\n{line}", **fields}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("HK$20,000 - HK$25,000 per month", "20-25K", True),
        ("$20,000 - $25,000 per month", "$240,000 - $300,000 p.a.", True),
        ("2万-2.5万·14薪", "年薪28万-35万", True),
        ("$100 per hour", "$16,500 per month", True),
        ("$21,685", "$22K", True),
        ("$20,000 - $25,000", "From $20,000", True),
        ("$20,000 - $25,000", "Up to $25,000", True),
        ("$20,000 - $25,000", "$22,500", True),
        ("From $20,000", "Up to $25,000", True),
        ("$20,000", "Negotiable", True),
        ("$20,000", "", True),
        ("1.5-2.5万·14薪", "1.5-2.5万", True),
        ("1.5-2.5万·14薪", "1.5-2.5万·16薪", False),
        ("10-20k", "2-3k", False),
        ("$20,000 - $24,000", "$21,000 - $25,000", False),
        ("$20,000 - $25,000", "$30,000", False),
        ("$50,000", "$51,000", False),
        ("$20,000", "$20,500", False),
        ("$65 per hour", "$66 per hour", False),
        ("$300 per hour", "$300 per day", False),
        ("From $30,000", "Up to $25,000", False),
        ("From $20,000", "From $30,000", False),
        ("HK$20,000 per month", "US$20,000 per month", False),
    ],
)
def test_pay_across_sites(one, other, same):
    a, b = ({**JOB, "salary": salary} for salary in (one, other))
    assert found(a, b) == found(b, a) == same


@pytest.mark.parametrize(
    ("title", "one", "other", "same"),
    [
        ("Cook", "Full time", "全職", True),
        ("Cook", "Full time, Part time", "Part time", True),
        ("Cook", "Contract/Temp", "Temporary", True),
        ("Cook", "Casual", "", True),
        ("Cook", "Casual", "Other", True),
        ("Kitchen Intern", "Full time", "Internship", True),
        ("Cook (Contract)", "Full time", "", True),
        ("Cook", "Full time", "Casual", False),
        ("Cook", "Full time", "Full-time internship", False),
        ("Cook (Full time or part time)", "Full time", "Part time", False),
    ],
)
def test_employment_types_across_sites(title, one, other, same):
    assert found(*({**JOB, "title": title, "employment_type": kind} for kind in (one, other))) == same


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (saying("Ref: HW-101."), {"hw101"}),
        (saying("Please quote ref. no. AC/12/26 when you apply."), {"ac1226"}),
        (saying("Job Reference:\nABC 1234"), {"abc1234"}),
        (saying("Requisition ID R0042"), {"r0042"}),
        (saying("Vacancy code: HR/ACC/KT"), {"hracckt"}),
        (saying("Position number 30417"), {"30417"}),
        (saying("職位編號：Ａ１２，歡迎申請"), {"a12"}),
        (saying("请注明参考编号HR-7。"), {"hr7"}),
        ({**JOB, "title": "Cook (Ref #77)"}, {"77"}),
        ({**JOB, "job_ref": "Ref: K 900"}, {"k900"}),
        ({**JOB, "reference": "REF-12"}, {"ref12"}),
        ({**JOB, "requisitionId": "JR 5"}, {"jr5"}),
        (saying("Job ID: 4411. Ad reference: 88123. 职位ID：5521"), set()),
        (saying("Reference: available on request. We req 2 years, and prefer 300 words."), set()),
        (saying("股票代码：835063，许可证编号：1101"), set()),
        ({**JOB, "job_id": "4411", "listing_ref": "12", "preference": "3", "ref": "N/A"}, set()),
    ],
)
def test_references(fields, expected):
    assert Fingerprint(fields).terms.references == expected


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (saying("Ref: HW-101"), {**JOB, "reference": "hw101"}, True),
        (saying("Ref: REQ-1042"), {**JOB, "requisition": "1042"}, True),
        (saying("Ref: HW-101"), JOB, True),
        ({**JOB, "title": "Cook (Ref: HW-101)"}, {**JOB, "title": "Cook"}, True),
        ({**JOB, "description": "Cook. Job ID: 4411"}, {**JOB, "description": "Cook. Job ID: 9020"}, True),
        (
            saying("https://a.hk/go?t=" + "feedbee1" * 60, apply_url="https://a.hk/1", description_html="<p>A"),
            saying("https://b.hk/go?t=" + "decade22" * 60, apply_url="https://b.hk/2", description_html="<li>A"),
            True,
        ),
        (saying("Ref: HW-101"), saying("Ref: HW-102"), False),
        (saying("Ref: A-101"), {**JOB, "ref": "B-101"}, False),
        ({**JOB, "title": "Cook (Ref: 101)"}, {**JOB, "title": "Cook (Ref: 102)"}, False),
    ],
)
def test_references_across_sites(one, other, same):
    assert found(one, other) == same


@pytest.mark.parametrize(("field", "same"), [("reference", True), ("requisition", False)])
def test_a_reference_that_is_in_the_ads_address_is_the_boards_own_id(field, same):
    one = fingerprint({**JOB, field: "7001"}, "http://a.hk/job/cook-7001?from=list")
    other = fingerprint({**JOB, field: "B-52"}, "http://b.hk/view", "B-52")
    assert joined(one, other) == same


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"posted": "Today"}, True),
        ({"description": JOB["description"].upper().replace("\n", "  ")}, True),
        ({"job_id": "2"}, True),
        ({"description_html": "<ul><li>Cook</li></ul>", "logo": "https://a.hk/logo.png?v=2"}, True),
        ({"shift": "Night"}, False),
        ({"salary": ""}, False),
        ({"valid_through": "2030-01-01"}, False),
        (saying("Based in Tai Po."), False),
    ],
)
def test_on_one_board_every_field_but_the_date_and_the_id_must_agree(change, same):
    one, other = fingerprint({**JOB, "job_id": "1"}, "1"), fingerprint(JOB | change, "2")
    assert joined(one, other, one_board=True) == same
    assert joined(one, other)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ({"experience_years": 0}, {"experience_years": 5}, False),
        ({"education": "master"}, {"education": "bachelor"}, False),
        ({"experience_years": 3, "education": "master"}, {"experience_years": 3}, True),
    ],
)
def test_ads_with_no_description_must_ask_for_the_same(one, other, same):
    assert joined(*(Fingerprint({**JOB, "description": ""}, asked) for asked in (one, other))) == same
