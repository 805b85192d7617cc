"""The classifier's stages. Each turns raw fields into computed ones. A new one is a function and a line in STAGES."""

from collections.abc import Callable

from crawler.classifier import terms
from crawler.classifier.categories import isco_tree
from crawler.classifier.draft import Draft
from crawler.classifier.gazetteer import has_builtin
from crawler.classifier.locations import is_remote, title_is_remote
from crawler.classifier.readers import Readers
from crawler.classifier.salaries import is_undisclosed
from crawler.config.clock import iso


def location(ad: Draft, readers: Readers) -> None:
    text = ad.text("location")
    remote = is_remote(text)
    if remote or is_remote(ad.text("employment_type")) or title_is_remote(ad.text("title")):
        ad.found("remote", f"stated in the {'location' if remote else 'title or employment type'}", remote=True)
    if not text or not ("location" in readers.tables or has_builtin(readers.country)):
        return
    places = readers.read_places(text)
    if places.codes:
        tree = readers.locations.tree
        path = list(dict.fromkeys(above for code in places.codes for above in tree.path(code)))
        names = [tree.names[code] for code in path]
        ad.found("location", places.reason, location_code=places.codes[0], location_path=path, location_names=names)
    elif places.understood or remote:
        ad.found("location", "remote" if remote else places.reason)
    else:
        ad.missed("location", places.reason)


def category(ad: Draft, readers: Readers) -> None:
    title, stated = ad.text("title"), ad.text("category")
    if not title and not stated:
        return
    table = readers.tables.get("category")
    reading = table and (table.read(stated) or table.read(title))
    if not reading and (table is None or table.extends):
        reading = readers.read_title(title, stated)
    if reading:
        path = (table.tree if table else isco_tree()).path(reading[0])
        ad.found("category", reading[1], category_code=reading[0], category_path=list(path))
    else:
        ad.missed("category", value=stated or title)


def salary(ad: Draft, readers: Readers) -> None:
    if not (text := ad.text("salary")):
        return
    if pay := readers.read_salary(text):
        ad.found(
            "salary",
            pay.reason,
            salary_min=_plain(pay.low),
            salary_max=_plain(pay.high),
            salary_currency=pay.currency,
            salary_period=pay.period,
            salary_yearly=pay.yearly,
        )
    elif is_undisclosed(text):
        ad.found("salary", "gives no figure")
    else:
        ad.missed("salary", "no figure looks like pay")


def dates(ad: Draft, readers: Readers) -> None:
    for name, computed, read in (
        ("posted", "posted_at", readers.dates.posted),
        ("valid_through", "valid_through", readers.dates.closing),
    ):
        if not (text := ad.text(name)):
            continue
        if reading := read(text, ad.now):
            ad.found(name, reading[1], **{computed: iso(reading[0])})
        else:
            ad.missed(name, "no date is safe")


def user_codes(ad: Draft, readers: Readers) -> None:
    for name, table in readers.tables.items():
        if name in ("location", "category") or not (text := ad.text(name)):
            continue
        if reading := table.read(text):
            ad.found(name, reading[1], **{f"{name}_code": reading[0]})
        elif not table.extends:
            ad.missed(name)


def employment_type(ad: Draft, readers: Readers) -> None:
    text = ad.text("employment_type")
    table = readers.tables.get("employment_type")
    coded = ad.fields.get("employment_type_code")
    if coded in terms.EMPLOYMENT_TYPES:
        ad.fields["employment_type"] = coded
    elif kind := terms.employment_type(text):
        ad.fields["employment_type"] = kind
        ad.reasons.setdefault("employment_type", "the field's own words")
        if table and table.extends and not coded:
            ad.fields["employment_type_code"] = kind
    elif kind := terms.employment_type(ad.text("title"), title=True):
        ad.found("employment_type", "the title's words", employment_type=kind)
    elif text and not coded and not is_remote(text):
        ad.missed("employment_type")


def requirements(ad: Draft, readers: Readers) -> None:
    if not any(map(ad.raw.get, ("description", "education", "experience"))):
        return
    description = terms.Description(ad.raw.get("description") or "")
    for name, computed, read_field, read_description in (
        ("education", "education", terms.education, description.education),
        ("experience", "experience_years", terms.experience, description.experience),
    ):
        text = ad.text(name)
        if text and (value := read_field(text)) is not None:
            ad.fields[computed] = value
            ad.reasons.setdefault(name, "the field's own words")
        elif reading := read_description():
            ad.found(name, f'"{reading[1]}" in the description', **{computed: reading[0]})
        elif text and f"{name}_code" not in ad.fields:
            ad.missed(name)


def _plain(amount: float | None) -> int | float | None:
    return int(amount) if amount and amount.is_integer() else amount


STAGES: tuple[Callable[[Draft, Readers], None], ...] = (
    location,
    category,
    salary,
    dates,
    user_codes,
    employment_type,  # after user_codes, whose employment_type_code it prefers
    requirements,  # after user_codes: a value that a user's table has read is no miss
)
