"""The classifier's stages. Each turns raw fields into computed ones. A new one is a function and a line in STAGES."""

from collections.abc import Callable
from datetime import timedelta

from crawler.classifier import prose, terms, workplace
from crawler.classifier.categories import isco_tree
from crawler.classifier.companies import company_code
from crawler.classifier.countries import pay_habits
from crawler.classifier.draft import Draft
from crawler.classifier.placing import read_point
from crawler.classifier.readers import Readers
from crawler.classifier.salaries import is_undisclosed
from crawler.config.clock import iso
from crawler.config.fields import FROM_PROSE

_LATELY = timedelta(days=90)


def location(ad: Draft, readers: Readers) -> None:
    found, text = readers.place(ad.raw), ad.text("location")
    points = found.points if found else ()
    if own := read_point(ad.text("location_point")):
        points = (own, *points) if len(points) > 1 else (own,)
    if points:
        ad.fields.update(location_point=points[0], location_points=list(points))
    ad.pay_country = readers.country
    if found is None:
        return
    if found.countries:
        code = None if "country" in readers.tables else found.countries[0]
        reason = "stated, or the only likely one" if found.stated else "assumed"
        ad.found("country_code", reason, country_code=code, country_codes=list(found.countries))
    if found.countries or found.roaming:
        ad.pay_country = None if found.roaming else found.countries[0]
    places = found.local
    if places.codes:
        tree = readers.locations.tree
        path = list(dict.fromkeys(above for code in places.codes for above in tree.path(code)))
        names = [tree.names[code] for code in path]
        ad.found("location", places.reason, location_code=places.codes[0], location_path=path, location_names=names)
    elif places.understood or workplace.in_field(text):
        ad.found("location", workplace.in_field(text) or places.reason)
    elif text:
        ad.missed("location", places.reason)


def workplace_type(ad: Draft, _: Readers) -> None:
    for name in ("location", "workplace_type", "employment_type", "title"):
        read = workplace.in_title if name == "title" else workplace.in_field
        if (text := ad.text(name)) and (kind := read(text)):
            reason = f"stated in the {name.replace('_', ' ')}"
            break
    else:
        if not (reading := workplace.in_description(ad.description)):
            return
        kind, reason = reading[0], f'"{reading[1]}" in the description'
    ad.found(kind, reason, workplace_type=kind, remote=kind == workplace.REMOTE or None)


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
    text, habits = ad.text("salary"), pay_habits(ad.pay_country, readers.country)
    pay, source = readers.read_salary(text, habits) if text else None, "field"
    if pay is None:
        pay, source = prose.pay_in_title(ad.text("title"), habits), "title"
    if pay is None:
        pay, source = prose.pay_in_description(ad.description, habits), "description"
    if pay:
        ad.found(
            "salary",
            pay.reason,
            salary_min=_plain(pay.low),
            salary_max=_plain(pay.high),
            salary_currency=pay.currency,
            salary_period=pay.period,
            salary_yearly=pay.yearly,
            salary_source=source,
        )
    elif is_undisclosed(text):
        ad.found("salary", "gives no figure")
    elif text:
        ad.missed("salary", "no figure looks like pay")


def posted(ad: Draft, readers: Readers) -> None:
    if not (text := ad.text("posted")):
        return
    if reading := readers.dates.posted(text, ad.now):
        ad.found("posted", reading[1], posted_at=iso(reading[0]))
    else:
        ad.missed("posted", "no date is safe")


def valid_through(ad: Draft, readers: Readers) -> None:
    """Extraction sets `valid_through_source` for a date that it found by itself. Any other value is the site's own."""
    stated, source = ad.text("valid_through"), ad.text("valid_through_source")
    text = stated or (not source and prose.deadline_in(ad.description))
    if not text:
        return
    guessed = not stated or source == FROM_PROSE
    # With no year, a day that has just passed would be read as next year's.
    if reading := readers.dates.closing(text, ad.now, grace=_LATELY if guessed else timedelta(0)):
        source = FROM_PROSE if guessed else "field"
        ad.found("valid_through", reading[1], valid_through=iso(reading[0]), valid_through_source=source)
    elif stated:
        ad.missed("valid_through", "no date is safe")


def user_codes(ad: Draft, readers: Readers) -> None:
    for name, table in readers.tables.items():
        if name in ("location", "category") or not (text := ad.text(name)):
            continue
        if reading := table.read(text):
            ad.found(name, reading[1], **{f"{name}_code": reading[0]})
        elif not table.extends:
            ad.missed(name)


def company(ad: Draft, readers: Readers) -> None:
    if "company_code" in ad.fields:
        ad.fields["company_name"] = readers.tables["company"].tree.names[str(ad.fields["company_code"])]
    elif code := company_code(ad.text("company")):
        ad.fields["company_code"] = code


def employment_type(ad: Draft, readers: Readers) -> None:
    text = ad.text("employment_type")
    table = readers.tables.get("employment_type")
    coded = ad.fields.get("employment_type_code")
    kinds = terms.employment_types(text)
    if coded in terms.EMPLOYMENT_TYPES:
        # The user's alias overrules what the same words would mean to us.
        kinds = tuple(dict.fromkeys((str(coded), *kinds))) if len(kinds) > 1 else (str(coded),)
    elif kinds:
        ad.reasons.setdefault("employment_type", "the field's own words")
        if table and table.extends and not coded:
            ad.fields["employment_type_code"] = kinds[0]
    elif kinds := terms.employment_types(ad.text("title"), title=True):
        ad.found("employment_type", "the title's words")
    elif text and not coded and not workplace.in_field(text):
        ad.missed("employment_type")
    if kinds:
        ad.fields.update(employment_type=kinds[0], employment_types=list(kinds))


def requirements(ad: Draft, readers: Readers) -> None:
    if not any(map(ad.raw.get, ("description", "education", "experience"))):
        return
    for name, computed, read_field, read_description in (
        ("education", "education", terms.education, terms.education_in),
        ("experience", "experience_years", terms.experience, terms.experience_in),
    ):
        text = ad.text(name)
        if text and (value := read_field(text)) is not None:
            ad.fields[computed] = value
            ad.reasons.setdefault(name, "the field's own words")
        elif reading := read_description(ad.description):
            ad.found(name, f'"{reading[1]}" in the description', **{computed: reading[0]})
        elif text and f"{name}_code" not in ad.fields:
            ad.missed(name)


def _plain(amount: float | None) -> int | float | None:
    return int(amount) if amount and amount.is_integer() else amount


STAGES: tuple[Callable[[Draft, Readers], None], ...] = (
    location,
    workplace_type,
    category,
    salary,  # after location, whose country settles the currency
    posted,
    valid_through,
    user_codes,
    company,  # after user_codes, to whose company_code it yields
    employment_type,  # after user_codes, whose employment_type_code it prefers
    requirements,  # after user_codes: a value that a user's table has read is no miss
)
