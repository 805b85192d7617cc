"""Taiwan's cities and counties, and their districts and townships."""

import re
from collections.abc import Iterable
from pathlib import Path

from crawler.classifier.text import fold
from place_tables.china import pinyin
from place_tables.place import DIVISION_WEIGHT, Place, kilometres, slug, towns

# The ISO 3166-2 code, the English name, and the town that gives the point.
COUNTIES = {
    "臺北市": "TPE,Taipei,Taipei",
    "新北市": "NWT,New Taipei,Banqiao",
    "桃園市": "TAO,Taoyuan,Taoyuan",
    "臺中市": "TXG,Taichung,Taichung",
    "臺南市": "TNN,Tainan,Tainan",
    "高雄市": "KHH,Kaohsiung,Kaohsiung",
    "基隆市": "KEE,Keelung,Keelung",
    "新竹市": "HSZ,Hsinchu,Hsinchu",
    "嘉義市": "CYI,Chiayi,Chiayi City",
    "新竹縣": "HSQ,Hsinchu,Zhubei",
    "苗栗縣": "MIA,Miaoli,Miaoli",
    "彰化縣": "CHA,Changhua,Changhua",
    "南投縣": "NAN,Nantou,Nantou",
    "雲林縣": "YUN,Yunlin,Douliu",
    "嘉義縣": "CYQ,Chiayi,Taibao",
    "屏東縣": "PIF,Pingtung,Pingtung",
    "宜蘭縣": "ILA,Yilan,Yilan",
    "花蓮縣": "HUA,Hualien,Hualien City",
    "臺東縣": "TTT,Taitung,Taitung",
    "澎湖縣": "PEN,Penghu,Magong",
    "金門縣": "KIN,Kinmen,Jincheng",
    "連江縣": "LIE,Lienchiang,Nangan",
}
# The bare name means the city that these surround.
AROUND_A_CITY = ("新竹縣", "嘉義縣")
ROW = re.compile(r"'id': '(.*?)'.*?'county': (['\"]).*?\2, 'city': (['\"])(.*?)\3")
KIND = re.compile(r" ?(?:Dis\w+|Township|Town|City|[市區鄉鎮])$")


def taiwan(sources: Path) -> Iterable[Place]:
    known = towns(sources)["TW"]
    places: dict[str, Place] = {}
    for name, facts in COUNTIES.items():
        code, english, seat = facts.split(",")
        county = places[name] = Place(f"TW-{code}", "", name, 1000 if name in AROUND_A_CITY else DIVISION_WEIGHT)
        county.at, county.population = next((town.at for town in known if town.name.startswith(seat)), None), 1_000_000
        for alias in (name, name[:-1], english, f"{english} {'City' if name.endswith('市') else 'County'}"):
            county.call(alias)
    for chinese, _, _, english in ROW.findall((sources / "package/src/en/zipcodes.js").read_text("utf-8")):
        county, name, latin = places.get(chinese[3:6]), chinese[6:], KIND.sub("", english)
        if county is None or name[-1:] not in "市區鄉鎮":
            continue
        short = name[:-1] if len(name) > 2 else name
        # The source misspells some names, which must not become codes.
        reading = pinyin(short) if len(name) > 2 else latin
        place = places[chinese] = Place(f"{county.id}-{slug(reading)}", county.id, name, 1)
        place.call(name, weak=len(name) == 2)
        for alias in (f"{spelling} {kind}" for spelling in (latin, reading) for kind in ("District", "Township")):
            place.call(alias, weak=len(name) == 2)
        if len(name) > 2 and short != county.name[:-1]:
            for alias in (short, latin, reading):
                place.call(alias, weak=True)
        for town in reversed(known):
            named = slug(town.name) == slug(reading) or {fold(short), fold(name)} & set(map(fold, town.other_names))
            if named and county.at and kilometres(town.at, county.at) < 40:
                place.at, place.population = town.at, town.population
    return places.values()
