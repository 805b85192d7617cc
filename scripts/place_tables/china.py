"""China's provinces, cities and counties, by their GB/T 2260 codes."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from gb2260.data import data
from pypinyin import lazy_pinyin

from crawler.classifier.text import keys
from place_tables.place import Place, Town, kilometres, postal_rows, towns

PEOPLES = (
    "蒙古|回|藏|维吾尔|苗|彝|壮|布依|朝鲜|满|侗|瑶|白|土家|哈尼|哈萨克|傣|黎|傈僳|佤|畲|拉祜|水|纳西|景颇|柯尔克孜|土|达斡尔"
    "|仫佬|羌|布朗|撒拉|毛南|仡佬|锡伯|普米|塔吉克|怒|鄂温克|保安|裕固|独龙|东乡|各"
)
NAME = re.compile(rf"(.{{2,}}?)(?:(?:(?:{PEOPLES})族?)*自治[区州县旗]|省|市|地区|新区|林区|特区|区|县|盟|旗)")
MUNICIPALITIES = ("11", "12", "31", "50")
# These outweigh a namesake (Suzhou in Jiangsu, not in Anhui), as do the capitals of provinces.
LARGE_CITIES = "深圳 苏州 宁波 青岛 大连 厦门 无锡 东莞 佛山 珠海 常州 温州 南通 惠州"
# Readings that differ in place names.
READINGS = {"长": "chang", "朝": "chao", "都": "du", "厦": "xia", "蚌": "beng", "六安": "luan", "陕西": "shaanxi"}
READINGS |= {"乐清": "yueqing", "番禺": "panyu", "闵行": "minhang", "重": "chong", "藏": "zang", "什": "shi"}


def stem(name: str) -> str:
    match = NAME.fullmatch(name)
    return match[1] if match else name


def pinyin(name: str) -> str:
    for characters, reading in READINGS.items():
        name = name.replace(characters, reading)
    return "".join(lazy_pinyin(name)).replace("v", "u")


def chinese_place(code: str, parent: str, name: str, weight: int) -> Place:
    short = stem(name)
    county = weight == 1
    place = Place(code, parent, name if county else short, weight)
    # 城区 and 郊区 are plain words too, and a county's name without its suffix is often some other city's street.
    place.call(name, weak=len(name) == 2 and name.endswith("区"))
    if short != name:
        place.call(short, weak=county and not name.endswith(("市", "新区")))
    if "自治" in name:
        place.call(short + name[-1])
        place.call(f"{short}自治{name[-1]}")
    place.call(pinyin(short), weak=county)
    if county and name.endswith("区") and short != name:
        place.call(f"{pinyin(short)} district")
    return place


def china(sources: Path) -> Iterable[Place]:
    def rows(name: str) -> list[list[str]]:
        with (sources / "package" / "dist" / f"{name}.csv").open(encoding="utf-8") as file:
            return list(csv.reader(file))[1:]

    places: dict[str, Place] = {}
    for code, name in rows("provinces"):
        province = places[f"{code}0000"] = chinese_place(f"{code}0000", "", name, 10_000)
        if code in MUNICIPALITIES:
            places[f"{code}0100"] = chinese_place(f"{code}0100", province.id, name, 10_000)
            province.keys.clear()
    for code, name, above in rows("cities"):
        if above not in MUNICIPALITIES and "直辖" not in name:
            large = code.endswith("01") or stem(name) in LARGE_CITIES.split()
            places[f"{code}00"] = chinese_place(f"{code}00", f"{above}0000", name, 1000 if large else 100)
    for code, name, city, above in rows("areas"):
        # Codes ending 71 to 79 are the statistics bureau's own, for development zones; GB/T 2260 lacks them.
        if code in places or code[4] == "7" or name == "市辖区":
            continue
        parent = places.get(f"{above}0100" if above in MUNICIPALITIES else f"{city}00")
        places[code] = chinese_place(code, parent.id if parent else f"{above}0000", name, 1 if parent else 100)
        if parent and name.startswith("市"):
            places[code].call(parent.name + name)
    for _, name, area, *_ in rows("streets"):
        # Dongguan and Zhongshan have no counties, so their ads name towns.
        if area in ("441900", "442000") and name.endswith("镇"):
            places[area].call(name, weak=True)
            places[area].call(name.removesuffix("镇"), weak=True)
    locate(places, sources)
    add_abolished(places)
    return places.values()


def add_abolished(places: dict[str, Place]) -> None:
    """An old county leads to its namesake in the same city, or to the heir of its code, or else to that city."""
    current = {key.lstrip("?") for place in places.values() for key in place.keys}
    by_stem = {(place.id[:2], stem(place.name)): place for place in places.values()}
    for revision in data.values():
        for number, name in revision.items():
            code = str(number)
            if code.endswith("00") or len(name) < 3 or name in current or "辖" in name:
                continue
            city = f"{code[:2]}0100" if code[:2] in MUNICIPALITIES else f"{code[:4]}00"
            namesake = by_stem.get((code[:2], stem(name)))
            if heir := namesake if namesake and city in (namesake.parent, namesake.id) else places.get(city):
                heir.call(name)


def locate(places: dict[str, Place], sources: Path) -> None:
    """A city is the largest town of its name. A county is the town or post office of its name nearest its city."""
    named: dict[str, list[Town]] = defaultdict(list)
    for town in towns(sources)["CN"]:
        for name in {stem(name) for name in town.other_names} | keys(town.name):
            named[name].append(town)
    offices: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for row in postal_rows(sources, "CN"):
        offices[min(keys(re.sub(r" (?:County|District|City|Shi|Xian|Qu)$", "", row[2])))].append(
            (float(row[9]), float(row[10]))
        )
    for place in places.values():
        short, city = stem(place.name), places.get(place.parent)
        if city is None:
            place.population = 30_000_000
        elif place.weight > 1:
            town = named[short][0] if named[short] else None
            place.population, place.at = max(town.population if town else 0, 500_000), town and town.at
        elif city.at:
            spots = [town.at for town in named[short] + named[pinyin(short)]] + offices[pinyin(short)]
            near = [(kilometres(at, city.at), at) for at in spots]
            place.at = min(near)[1] if near and min(near)[0] < 150 else None
