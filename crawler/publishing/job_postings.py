"""A document as a schema.org JobPosting, with the properties that Google's job search reads."""

from collections.abc import Mapping
from typing import Any

from crawler.classifier.placing import read_point
from crawler.config.countries import countries as known_countries
from crawler.extraction.markup import made_safe

_UNITS = {"hour", "day", "week", "month", "year"}
_CREDENTIALS = {
    "secondary": "high school",
    "diploma": "associate degree",
    "bachelor": "bachelor degree",
    "master": "postgraduate degree",
    "doctorate": "postgraduate degree",
}


def job_posting(doc: Mapping[str, Any], home_country: str | None) -> dict[str, Any]:
    """`home_country` is the region's, which an ad that names no country is taken to be in."""
    stated = doc["country_codes"] if isinstance(doc.get("country_codes"), list) else [doc.get("country_code")]
    countries = [str(code) for code in stated if code in known_countries()] or [code for code in [home_country] if code]
    employer = doc.get("company") or "confidential"  # Google's word for an employer that is not named
    kinds = doc["employment_types"] if isinstance(doc.get("employment_types"), list) else [doc.get("employment_type")]
    safe = made_safe(
        {name: doc[name] for name in ("description", "description_html", "logo") if name in doc}, doc["url"]
    )
    remote, years, level = doc.get("remote"), doc.get("experience_years"), _CREDENTIALS.get(doc.get("education", ""))
    return {"@context": "https://schema.org/"} | _thing(
        "JobPosting",
        title=doc.get("title"),
        description=safe.get("description_html"),
        url=doc["url"],
        identifier=_thing("PropertyValue", name=employer, value=doc.get("reference") or doc["id"]),
        datePosted=doc.get("posted_at") or doc.get("first_seen"),
        validThrough=min(filter(None, (doc.get("closed_at"), doc.get("valid_through"))), default=None),
        employmentType=kinds if len(kinds) > 1 else kinds[0],
        hiringOrganization=_thing("Organization", name=employer, logo=safe.get("logo")),
        jobLocation=_place(doc, countries) if doc.get("location_code") or not remote else None,
        jobLocationType="TELECOMMUTE" if remote else None,
        applicantLocationRequirements=[_thing("Country", name=code) for code in countries if remote],
        baseSalary=_salary(doc),
        educationRequirements=level and _thing("EducationalOccupationalCredential", credentialCategory=level),
        experienceRequirements=_thing("OccupationalExperienceRequirements", monthsOfExperience=12 * years)
        if years
        else None,
    )


def is_complete(posting: Mapping[str, Any]) -> bool:
    """Whether it has all that Google requires."""
    address = posting.get("jobLocation", {}).get("address", {})
    placed = "addressCountry" in address or "applicantLocationRequirements" in posting
    return placed and {"title", "description", "datePosted"} <= posting.keys()


def _thing(kind: str, **properties: Any) -> dict[str, Any]:
    return {"@type": kind, **{name: value for name, value in properties.items() if value not in (None, "", [])}}


def _place(doc: Mapping[str, Any], countries: list[str]) -> dict[str, Any] | None:
    """The ad's first place. `location_names` runs from the top down, and goes on to the ad's other places."""
    path, names = doc.get("location_path", []), doc.get("location_names", [])
    names = names[: path.index(doc["location_code"]) + 1] if doc.get("location_code") in path else []
    locality = names[1] if len(names) > 1 else names[0] if names and "location_point" in doc else None
    address = _thing(
        "PostalAddress",
        addressLocality=locality if names else doc.get("location"),
        addressRegion=names[0] if names else None,
        addressCountry=countries[0] if countries else None,
    )
    point = read_point(doc.get("location_point", ""))
    geo = point and _thing(
        "GeoCoordinates", **dict(zip(("latitude", "longitude"), map(float, point.split(",")), strict=True))
    )
    return _thing("Place", address=address, geo=geo) if len(address) > 1 else None


def _salary(doc: Mapping[str, Any]) -> dict[str, Any] | None:
    low, high, unit = doc.get("salary_min"), doc.get("salary_max"), doc.get("salary_period")
    if unit not in _UNITS or not (low or high) or "salary_currency" not in doc:
        return None
    amounts = {"value": low} if low == high else {"minValue": low, "maxValue": high}
    value = _thing("QuantitativeValue", **amounts, unitText=unit.upper())
    return _thing("MonetaryAmount", currency=doc["salary_currency"], value=value)
