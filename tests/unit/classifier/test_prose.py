import pytest

from tests.support.classifying import classify

PAY = [f"salary_{part}" for part in ("min", "max", "currency", "period")]


@pytest.mark.parametrize(
    ("code", "text", "pay"),
    [
        ("au", "The salary range for this role is $95,000 - $110,000 per annum plus super", "95000 110000 AUD year"),
        ("au", "$38.50/hr + penalties", "38.5 38.5 AUD hour"),
        ("au", "Enjoy a $2,000 sign-on bonus. We pay $32 per hour.", "32 32 AUD hour"),
        ("au", "Total remuneration package valued at $120,000", "120000 120000 AUD year"),
        ("au", "Salary package up to $179K + salary packaging", "None 179000 AUD year"),
        ("au", "$90,000 - $119,999", "90000 119999 AUD year"),
        ("au", "Benefits include a salary of $98,000 and flexible hours", "98000 98000 AUD year"),
        ("us", "Besides equity, the range for this role is $85,000 to $100,000.", "85000 100000 USD year"),
        ("sg", "Basic up to $2800 + transport allowance", "None 2800 SGD month"),
        ("fr", "Salaire : 35 500 € à 42 250 € par an", "35500 42250 EUR year"),
        ("de", "Wir haben 1.500 Mitarbeiter. Gehalt: 3.450,50 € pro Monat", "3450.5 3450.5 EUR month"),
        ("de", "Gehalt als PHP Entwickler: 52.500 € pro Jahr", "52500 52500 EUR year"),
        ("jp", "月給21万6,260円以上", "216260 None JPY month"),
        ("cn", "1.5-3万/月", "15000 30000 CNY month"),
        ("hk", "待遇 : 每小時$60", "60 60 HKD hour"),
    ],
)
def test_pay_is_found_in_the_description(code, text, pay):
    fields = classify(code, description=f"Join our team.\n{text}\nApply today.").fields
    assert (" ".join(str(fields.get(name)) for name in PAY), fields["salary_source"]) == (pay, "description")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("au", "a $2,000 sign-on bonus"),
        ("au", "a $40 million project"),
        ("au", "salary packaging up to $15,900"),
        ("au", "You will manage a budget of $250,000 per year"),
        ("au", "Course fees are $45 per hour"),
        ("au", "You can salary package up to $15,900 per annum"),
        ("au", "Projects:\n$100,000 - $300,000"),
        ("au", "A sales target of $500,000 per year"),
        ("au", "Rooms are available for $200 per week"),
        ("us", "Earn up to $100 for each video"),
        ("jp", "入社1年で年収200万円UP"),
        ("cn", "14薪，没有996，周末双休"),
        ("cn", "薪资优厚，可享受30万出站补贴"),
        ("cn", "公司年营业额5000万元"),
    ],
)
def test_other_sums_are_not_pay(code, text):
    assert not classify(code, description=text).fields.keys() & {*PAY, "salary_source"}


def test_the_field_comes_before_the_title_and_the_title_before_the_description():
    ad = {"salary": "$40 per hour", "title": "Forklift Driver - $41/hr", "description": "We pay $42 per hour."}
    found = []
    for name in list(ad):
        fields = classify("au", **ad).fields
        found.append((fields["salary_min"], fields["salary_source"]))
        ad[name] = "Competitive"
    assert found == [(40, "field"), (41, "title"), (42, "description")]


@pytest.mark.parametrize(
    ("code", "text", "pay"),
    [
        ("tw", "待遇面議（經常性薪資達4萬元或以上）", "40000 None TWD month"),
        ("hk", "฿25,000 – ฿35,000 per month", "25000 35000 THB month"),
    ],
)
def test_pay_as_other_countries_write_it(code, text, pay):
    fields = classify(code, salary=text).fields
    assert " ".join(str(fields.get(name)) for name in PAY) == pay


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("This is a fully remote role.", "remote"),
        ("We offer hybrid working, with 2 days from home.", "hybrid"),
        ("This is not a remote position.", None),
        ("You will serve remote communities and build hybrid cloud systems.", None),
    ],
)
def test_remote_and_hybrid_work_are_found_in_the_description(text, kind):
    fields = classify("au", description=text).fields
    assert (fields.get("workplace_type"), fields.get("remote")) == (kind, kind == "remote" or None)


@pytest.mark.parametrize(
    ("ad", "moment", "source"),
    [
        ({"description": "Applications close 20 March 2026."}, "2026-03-20T12:59:59Z", "text"),
        ({"description": "Type: Full time DEADLINE: March 20, 2026 How to apply"}, "2026-03-20T12:59:59Z", "text"),
        ({"description": "Work closely with our teams.\n" * 12 + "Closes 20 March"}, "2026-03-20T12:59:59Z", "text"),
        ({"description": "Closing date:\n1 March"}, "2026-03-01T12:59:59Z", "text"),
        ({"valid_through": "20/03/2026", "valid_through_source": "text"}, "2026-03-20T12:59:59Z", "text"),
        ({"valid_through": "2026-03-25", "description": "Apply by 20 March"}, "2026-03-25T12:59:59Z", "field"),
        ({"description": "You will meet deadlines. We opened on 20 March 2020."}, None, None),
    ],
)
def test_a_closing_date_says_where_it_came_from(ad, moment, source):
    fields = classify("au", **ad).fields
    assert (fields.get("valid_through"), fields.get("valid_through_source")) == (moment, source)


@pytest.mark.parametrize(
    ("name", "text", "computed", "moment"),
    [
        ("posted", "民國113年05月20日", "posted_at", "2024-05-19T16:00:00Z"),
        ("valid_through", "115/12/20", "valid_through", "2026-12-20T15:59:59Z"),
        ("posted", "2026-04-10", "posted_at", None),
    ],
)
def test_taiwanese_years_are_read_and_a_future_posting_date_is_not(name, text, computed, moment):
    assert classify("tw", **{name: text}).fields.get(computed) == moment


def test_all_employment_types_are_kept():
    fields = classify("hk", employment_type="Part Time, Full Time").fields
    assert (fields["employment_type"], fields["employment_types"]) == ("PART_TIME", ["PART_TIME", "FULL_TIME"])


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Non-Degree Tertiary", "diploma"),
        ("Master or above degree", "master"),
        ("School Certificate", "secondary"),
        ("Matriculated", "secondary"),
        ("Postgraduate", "master"),
        ("Certificate III", "diploma"),
    ],
)
def test_education_as_boards_name_it(text, level):
    assert classify("hk", education=text).fields["education"] == level
