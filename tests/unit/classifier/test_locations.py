import pytest

from crawler.classifier.gazetteer import WEAK, load_gazetteer
from tests.support.classifying import classify


@pytest.mark.parametrize(
    ("region", "text", "code"),
    [
        ("hk", "中環", "HK-CW"),
        ("hk", "中环", "HK-CW"),
        ("hk", "WANCHAI", "HK-WC"),
        ("hk", "Kowloon Bay, Kowloon", "HK-KT"),
        ("hk", "Kowloon, Hong Kong SAR", "HK-KLN"),
        ("hk", "九龍觀塘成業街7號", "HK-KT"),
        ("hk", "88 Tai Po Road, Sham Shui Po", "HK-SSP"),
        ("hk", "Science Park, Tai Po District", "HK-TP"),
        ("hk", "西九龍中心", "HK-SSP"),
        ("cn", "南山区", "440305"),
        ("cn", "廣東省廣州市天河區", "440106"),
        ("cn", "北京朝阳", "110105"),
        ("cn", "长春-朝阳区", "220104"),
        ("cn", "辽宁朝阳", "211300"),
        ("cn", "中山", "442000"),
        ("cn", "大连中山区", "210202"),
        ("cn", "上海南京西路", "310100"),
        ("cn", "上海-闸北区", "310106"),
        ("cn", "萝岗区", "440112"),
        ("cn", "增城市", "440118"),
        ("cn", "昆山经济开发区", "320583"),
        ("cn", "青岛市北区", "370203"),
        ("cn", "延边", "222400"),
        ("cn", "仙桃", "429004"),
        ("cn", "Chaoyang District, Beijing", "110105"),
        ("cn", "Xi'an, Shaanxi, China", "610100"),
        ("cn", "Suzhou", "320500"),
        ("cn", "Suzhou, Anhui", "341300"),
        ("au", "Richmond, Melbourne", "AU-VIC-RICHMOND"),
        ("au", "Richmond 2753", "AU-NSW-RICHMOND"),
        ("au", "Richmond, South Australia", "AU-SA-RICHMOND"),
        ("au", "Perth", "AU-WA-PERTH"),
        ("au", "Perth TAS", "AU-TAS-PERTH"),
        ("au", "NSW 2000", "AU-NSW-SYDNEY"),
        ("au", "City of Sydney", "AU-NSW-SYDNEY"),
        ("au", "Mt Waverley", "AU-VIC-MOUNT-WAVERLEY"),
        ("au", "12 Sydney Road, Brunswick VIC", "AU-VIC-BRUNSWICK"),
        ("au", "2000 Logan Road, Upper Mount Gravatt QLD 4122", "AU-QLD-UPPER-MOUNT-GRAVATT"),
        ("au", "Newcastle, Maitland & Hunter NSW", "AU-NSW-NEWCASTLE"),
        ("au", "Minto, QLD", "AU-QLD"),
    ],
)
def test_the_most_specific_place_wins(region, text, code):
    assert classify(region, location=text).fields["location_code"] == code


@pytest.mark.parametrize(
    ("region", "text", "names"),
    [
        ("cn", "深圳·南山区", ["广东", "深圳", "南山区"]),
        ("cn", "北京-海淀区", ["北京", "北京", "海淀区"]),
        ("cn", "深圳·宝安区·西乡", ["广东", "深圳", "宝安区"]),
        ("cn", "北京·昌平区·沙河", ["北京", "北京", "昌平区"]),
        ("cn", "东莞-长安镇", ["广东", "东莞"]),
        ("cn", "广州,佛山,南宁", ["广东", "广州", "佛山", "广西", "南宁"]),
        ("cn", "海淀区、朝阳区", ["北京", "北京", "海淀区", "朝阳区"]),
        ("hk", "旺角/沙田", ["Kowloon", "Yau Tsim Mong", "New Territories", "Sha Tin"]),
        ("au", "Chatswood", ["New South Wales", "Sydney", "Chatswood"]),
        ("au", "Sydney or Melbourne", ["New South Wales", "Sydney", "Victoria", "Melbourne"]),
    ],
)
def test_names_run_from_the_top_down_for_every_place(region, text, names):
    fields = classify(region, location=text).fields
    assert fields["location_names"] == names
    assert len(set(fields["location_path"])) == len(names)


def test_the_first_place_is_the_code():
    fields = classify("hk", location="中環 / 觀塘").fields
    assert (fields["location_code"], fields["location_path"]) == ("HK-CW", ["HK-HKI", "HK-CW", "HK-KLN", "HK-KT"])


@pytest.mark.parametrize(
    ("region", "text"),
    [
        ("cn", "朝阳区"),
        ("cn", "鼓楼区"),
        ("cn", "南京西路"),
        ("au", "Richmond"),
        ("au", "Bombay, MH"),
        ("au", "For sale by owner"),
        ("nz", "Atlantis Heights"),
        ("de", "Atlantis Heights"),
        ("nowhere", "Atlantis Heights"),
        ("hk", "Atlantis"),
    ],
)
def test_a_doubtful_place_has_no_code_and_is_counted(region, text):
    result = classify(region, location=text)
    assert (result.fields.get("location_code"), result.unmatched) == (None, (("location", text),))


@pytest.mark.parametrize(
    ("region", "text"),
    [
        ("au", "Perth, Scotland"),
        ("au", "Seattle, WA"),
        ("au", "Wellington, New Zealand"),
        ("au", "Australia"),
        ("au", "Budapest, HU, 1031"),
        ("au", "Napier, Hawkes Bay"),
        ("au", "Liverpool, Merseyside"),
        ("hk", "Central, Singapore"),
        ("hk", "North America"),
        ("sg", "Singapore 528765"),
        ("hk", "Aberdeen, UK"),
        ("hk", "深圳羅湖"),
        ("hk", "Hong Kong"),
        ("cn", "全国"),
        ("us", "Sydney"),
    ],
)
def test_abroad_or_anywhere_has_no_code_and_is_no_miss(region, text):
    result = classify(region, location=text)
    assert (result.fields.get("location_code"), result.unmatched) == (None, ())


@pytest.mark.parametrize(
    ("fields", "remote"),
    [
        ({"location": "Sydney NSW (Remote)"}, True),
        ({"location": "TELECOMMUTE"}, True),
        ({"location": "Virtual - US"}, True),
        ({"location": "遠程辦公"}, True),
        ({"title": "Bookkeeper - 100% Remote"}, True),
        ({"title": "Remote Area Nurse"}, None),
        ({"title": "远程医疗产品经理"}, None),
        ({"location": "Sydney, not remote"}, None),
        ({"location": "Remote NT"}, None),
    ],
)
def test_remote_means_working_from_home(fields, remote):
    assert classify("au", **fields).fields.get("remote") is remote


@pytest.mark.parametrize(("country", "tops", "least"), [("HK", 3, 21), ("CN", 34, 3100), ("AU", 8, 15000)])
def test_builtin_tables_are_whole_trees(country, tops, least):
    places = load_gazetteer(country)
    parents = places.tree.parents
    assert len(parents) >= least
    assert list(parents.values()).count("") == tops
    assert set(parents.values()) - {""} <= parents.keys()
    assert max(len(places.tree.path(code)) for code in parents) <= 3
    assert {code.removeprefix(WEAK) for ids in places.meanings.values() for code in ids.split("\t")} <= parents.keys()


def test_no_hong_kong_alias_lies_in_two_districts():
    meanings = load_gazetteer("HK").meanings
    assert [key for key, ids in meanings.items() if len(set(ids.replace(WEAK, "").split("\t"))) > 1] == []
