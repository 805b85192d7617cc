import pytest

from crawler.classifier.companies import company_code

EMPLOYERS = [
    [
        "Acme Pty Ltd",
        "ACME PTY. LIMITED",
        "Acme P/L",
        "acme",
        "Ａｃｍｅ, Inc.",
        "Acme Co., Ltd.",
        "Acme S.A.",
        "Acme L.L.C.",
    ],
    ["Acme (HK) Ltd", "Acme Hong Kong Limited", "Acme (H.K.) Co Ltd"],
    ["Acme Spa"],
    ["The Smith & Sons Company", "Smith and Sons", "Smith + Sons", "smith-sons", "Smith &amp; Sons"],
    ["Café Lumière", "Cafe Lumiere"],
    ["McDonald’s", "McDonalds"],
    ["騰訊科技（深圳）有限公司", "腾讯科技(深圳)有限责任公司"],
    ["Limited"],
    ["บริษัท ดี"],
    ["บริษัท ดู"],
]


def test_the_spellings_of_one_employer_share_a_code_that_no_other_has():
    codes = [set(map(company_code, spellings)) for spellings in EMPLOYERS]
    assert [len(found - {None}) for found in codes] == [1] * len(EMPLOYERS) == list(map(len, codes))
    assert len(set().union(*codes)) == len(EMPLOYERS)


@pytest.mark.parametrize("name", ["", "--", "N/A", "Private Advertiser", "Company Confidential", "某知名外企"])
def test_an_unnamed_employer_has_no_code(name):
    assert company_code(name) is None
