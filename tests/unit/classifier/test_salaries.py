import pytest

from tests.support.classifying import classify


@pytest.mark.parametrize(
    ("region", "text", "expected"),
    [
        ("cn", "1.5-2万/月", (15000, 20000, "CNY", "month")),
        ("cn", "１．５－２万／月", (15000, 20000, "CNY", "month")),
        ("cn", "8千-1.2万", (8000, 12000, "CNY", "month")),
        ("cn", "8000-1.2万", (8000, 12000, "CNY", "month")),
        ("cn", "1万5-2万", (15000, 20000, "CNY", "month")),
        ("cn", "100-150K·16薪", (100000, 150000, "CNY", "month")),
        ("cn", "20-30万", (200000, 300000, "CNY", "year")),
        ("cn", "200元/天", (200, 200, "CNY", "day")),
        ("cn", "年薪30万以上", (300000, None, "CNY", "year")),
        ("cn", "1000元/月以下", (None, 1000, "CNY", "month")),
        ("cn", "2万以下/年", (None, 20000, "CNY", "year")),
        ("cn", "6000元/月-8000元/月", (6000, 8000, "CNY", "month")),
        ("cn", "底薪3000+提成", (3000, 3000, "CNY", "month")),
        ("cn", "50-100元/次", (50, 100, "CNY", None)),
        ("hk", "HK$18,000 - 22,000", (18000, 22000, "HKD", "month")),
        ("hk", "$25,000 – $35,000 per month", (25000, 35000, "HKD", "month")),
        ("hk", "時薪$60", (60, 60, "HKD", "hour")),
        ("hk", "$60-$70", (60, 70, "HKD", "hour")),
        ("hk", "HK$600,000 - HK$800,000", (600000, 800000, "HKD", "year")),
        ("hk", "新人獎金$8,000，月入高達3萬", (None, 30000, "HKD", "month")),
        ("hk", "RMB 20,000", (20000, 20000, "CNY", "month")),
        ("au", "$90k-$110k + super", (90000, 110000, "AUD", "year")),
        ("au", "$45 p.h.", (45, 45, "AUD", "hour")),
        ("au", "$700 - $900 p.d.", (700, 900, "AUD", "day")),
        ("au", "$90-110,000", (90000, 110000, "AUD", "year")),
        ("au", "$120 000 - $130 000", (120000, 130000, "AUD", "year")),
        ("au", "$100k+", (100000, None, "AUD", "year")),
        ("au", "$100k+ super", (100000, 100000, "AUD", "year")),
        ("au", "Between $70,000 and $80,000", (70000, 80000, "AUD", "year")),
        ("au", "A$120,000.00/yr - A$140,000.00/yr", (120000, 140000, "AUD", "year")),
        ("au", "$35 + weekly pay", (35, 35, "AUD", "hour")),
        ("au", "$90k + super, 38 hours per week", (90000, 90000, "AUD", "year")),
        ("au", "$5,000 sign-on bonus + $80k base", (80000, 80000, "AUD", "year")),
        ("au", "Level 4 - $88,000", (88000, 88000, "AUD", "year")),
        ("au", "$80,000 - 12 month contract", (80000, 80000, "AUD", "year")),
        ("au", "$2,500 per fortnight", (1250, 1250, "AUD", "week")),
        ("au", "$5,000", (5000, 5000, "AUD", None)),
        ("hk", "AUD 130000 - 160000 per year", (130000, 160000, "AUD", "year")),
        ("au", '{"currency":"USD","value":{"minValue":40,"maxValue":50,"unitText":"HOUR"}}', (40, 50, "USD", "hour")),
        ("au", "AUD 6.0000E+04 - 72000", (60000, 72000, "AUD", "year")),
        ("au", "$6E+04 - 7.2E+04", (60000, 72000, "AUD", "year")),
        ("au", "JPY 1.2E7 per year", (12000000, 12000000, "JPY", "year")),
        ("de", "3.500 € brutto pro Monat", (3500, 3500, "EUR", "month")),
        ("de", "850,- € monatlich", (850, 850, "EUR", "month")),
        ("hk", "45.500 - 55.500 € pro Jahr", (45500, 55500, "EUR", "year")),
        ("de", "15,50 € pro Stunde", (15.5, 15.5, "EUR", "hour")),
        ("de", "13,90€/h", (13.9, 13.9, "EUR", "hour")),
        ("de", "45.500 € bis 55.500 €", (45500, 55500, "EUR", "year")),
        ("de", "ab 3.500 € monatlich", (3500, None, "EUR", "month")),
        ("es", "hasta 28.000€", (None, 28000, "EUR", "year")),
        ("fr", "Entre 35 000 € et 42 000 € par an", (35000, 42000, "EUR", "year")),
        ("ca", "Calgary, AB $30 per hour", (30, 30, "CAD", "hour")),
        ("de", "52,5k - 60k", (52500, 60000, "EUR", "year")),
        ("nl", "€ 2.850,00 - € 3.420,50 per maand", (2850, 3420.5, "EUR", "month")),
        ("fr", "2 150 € - 2 480 € par mois", (2150, 2480, "EUR", "month")),
        ("es", "24.500€ brutos anuales", (24500, 24500, "EUR", "year")),
        ("pl", "12 500 - 15 750 zł", (12500, 15750, "PLN", None)),
        ("ch", "CHF 85’000 - 95’000 per year", (85000, 95000, "CHF", "year")),
        ("in", "₹ 4,50,000 - 6,00,000 per year", (450000, 600000, "INR", "year")),
        ("in", "12-15 LPA", (1200000, 1500000, "INR", "year")),
        ("in", "Rs. 8.5 lakh per annum", (850000, 850000, "INR", "year")),
        ("br", "R$ 3.250,00 por mês", (3250, 3250, "BRL", "month")),
        ("id", "Rp 7.500.000 - Rp 9.250.000 per bulan", (7500000, 9250000, "IDR", "month")),
        ("id", "Rp 7,5 - 9 juta", (7500000, 9000000, "IDR", None)),
        ("vn", "15 - 20 triệu/tháng", (15000000, 20000000, "VND", "month")),
        ("ca", "22,50 $ par heure", (22.5, 22.5, "CAD", "hour")),
        ("ie", "€45,500.50 - €52,250", (45500.5, 52250, "EUR", "year")),
        ("ie", "€14.50 per hour", (14.5, 14.5, "EUR", "hour")),
        ("au", "$32.456 per hour", (32.46, 32.46, "AUD", "hour")),
        ("de", "$32.456 per hour", (32.46, 32.46, "USD", "hour")),
        ("kw", "KWD 450.500 per month", (450.5, 450.5, "KWD", "month")),
        ("cn", "月薪5000，8小时", (5000, 5000, "CNY", "month")),
        ("nowhere", "$50 per hour", (50, 50, None, "hour")),
    ],
)
def test_pay_is_read(region, text, expected):
    fields = classify(region, salary=text).fields
    assert tuple(fields.get(f"salary_{part}") for part in ("min", "max", "currency", "period")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "11.5% super",
        "Call 0412 345 678",
        "13812345678",
        "Tel 2345 6789",
        "Grade 12",
        "Start Jan 2026",
        "12/03/2026",
        "2026-03-12",
        "38 hours per week",
        "Salary packaging up to $15,900",
        "$0.55 per km",
        "$0 - $0",
        "13薪",
    ],
)
@pytest.mark.parametrize("region", ["au", "cn", "hk"])
def test_other_numbers_are_not_pay(region, text):
    assert classify(region, salary=text).fields == {}


@pytest.mark.parametrize(
    ("region", "text", "yearly"),
    [
        ("cn", "15-25K·14薪", 280000),
        ("hk", "$20,000 per month", 240000),
        ("au", "$50 per hour", 104000),
        ("au", "Up to $1000/day", 260000),
        ("au", "$5,000", None),
    ],
)
def test_the_yearly_figure_is_the_middle_of_the_range(region, text, yearly):
    assert classify(region, salary=text).fields.get("salary_yearly") == yearly


def test_negotiable_is_understood_and_nonsense_is_counted():
    assert classify("cn", salary="面议").unmatched == ()
    assert classify("cn", salary="见详情").unmatched == (("salary", "见详情"),)
