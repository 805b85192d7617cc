import pytest

from crawler.classifier.categories import isco_tree
from crawler.classifier.text import data_rows
from tests.support.classifying import classify


@pytest.mark.parametrize(
    ("title", "code"),
    [
        ("Senior Java Developer", "2512"),
        ("Engineering Manager", "1223"),
        ("Sales Engineer", "2433"),
        ("Chef de projet", None),
        ("Chef de Partie", "3434"),
        ("Assistant Manager, Finance", "1211"),
        ("Head of Marketing", "1221"),
        ("Personal Assistant to the Managing Director", "3343"),
        ("Chief People Officer", "1212"),
        ("Security Officer", "5414"),
        ("Security Analyst", "2529"),
        ("Pick Packers wanted", "9321"),
        ("Assistant / Senior Accountant", "2411"),
        ("Cleaner (reports to the manager)", "9112"),
        ("Engineer", "21"),
        ("花店司機", "8322"),
        ("Lorry Driver", "8332"),
        ("HR & Admin Officer", "2423"),
        ("Accounts Assistant", "3313"),
        ("Production Operator", "9329"),
        ("Aircond Techinician", "7127"),
        ("Concrete Batcher", "8114"),
        ("Pemandu Lori", "8332"),
        ("Spa Therapist", "5142"),
        ("Client Success Coach", "2431"),
        ("Swimming Coach", "3422"),
        ("采购业务员", "3323"),
        ("业务员", "3322"),
        ("机电工程师", "2144"),
        ("Python技术工程师", "2512"),
        ("维修电工", "7411"),
        ("总经理助理", "3343"),
        ("会计师事务所前台", "4226"),
        ("招聘保安员月薪5000", "5414"),
        ("司機兼送貨員", "8322"),
        ("Happy Friday", None),
        ("Delivery Lead", None),
        ("招聘", None),
    ],
)
def test_the_head_noun_decides(title, code):
    assert classify("hk", title=title).fields.get("category_code") == code


def test_the_path_runs_from_the_major_group_down():
    assert classify("au", title="Plumber").fields["category_path"] == ["7", "71", "712", "7126"]


def test_the_boards_category_fills_in_but_never_overrules():
    def code(title):
        return classify("au", title=title, category="Information & Communication Technology").fields["category_code"]

    assert [code("Consultant"), code("Rock star"), code("Receptionist")] == ["2511", "25", "4226"]


def test_every_code_in_the_vocabulary_is_an_isco_code():
    used = {row[0] for row in data_rows("isco-occupations.tsv")} | {
        row[1].rstrip("!") for row in data_rows("isco-roles.tsv")
    }
    for alone, pairs, _ in data_rows("isco-subjects.tsv"):
        used |= {alone, *(pair.split("=")[1] for pair in pairs.split())}
    assert used - isco_tree().names.keys() == {"", "-"}
    assert [sum(len(code) == size for code in isco_tree().names) for size in (1, 2, 3, 4)] == [10, 43, 130, 436]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"employment_type": "Full time"}, "FULL_TIME"),
        ({"employment_type": "PART_TIME"}, "PART_TIME"),
        ({"employment_type": "Contract/Temp"}, "CONTRACTOR"),
        ({"employment_type": "Casual/Vacation"}, "TEMPORARY"),
        ({"employment_type": "Full-time, Internship"}, "INTERN"),
        ({"employment_type": "Permanent"}, "FULL_TIME"),
        ({"employment_type": "兼職"}, "PART_TIME"),
        ({"title": "Java实习生"}, "INTERN"),
        ({"title": "Internal Auditor"}, None),
        ({"title": "Contract Administrator"}, None),
    ],
)
def test_employment_type_is_a_schema_org_value(fields, kind):
    assert classify("hk", **fields).fields.get("employment_type") == kind


@pytest.mark.parametrize(
    ("fields", "education", "years"),
    [
        ({"education": "本科", "experience": "3-5年"}, "bachelor", 3),
        ({"education": "学历不限", "experience": "经验不限"}, "none", 0),
        ({"education": "初中及以下", "experience": "1年以内"}, "secondary", 0),
        ({"education": "博士研究生", "experience": "18 months"}, "doctorate", 1),
        ({"description": "任职要求：\n1、大专及以上学历，本科优先；\n2、三年以上销售经验。"}, "diploma", 3),
        ({"description": "中五程度，具2年或以上相關工作經驗"}, "secondary", 2),
        ({"description": "Master’s degree in Physics. At least five (5) years’ experience."}, "master", 5),
        ({"description": "Degree or Higher Diploma holder\n3-5 years of relevant experience"}, "diploma", 3),
        ({"description": "No prior experience required."}, None, 0),
        ({"description": "A high degree of accuracy. A degree is preferred."}, None, None),
        ({"description": "We have 12 years of experience. A 2 year contract to build experience."}, None, None),
        ({"description": "公司成立于2008年，拥有丰富的行业经验。"}, None, None),
        ({"description": "A great experience. " * 100 + "\n4+ years experience in retail"}, None, 4),
    ],
)
def test_the_least_stated_requirement_is_taken(fields, education, years):
    found = classify("hk", **fields).fields
    assert (found.get("education"), found.get("experience_years")) == (education, years)
