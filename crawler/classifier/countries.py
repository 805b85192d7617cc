"""What a country's boards leave unsaid."""

from typing import NamedTuple


class CountryDefaults(NamedTuple):
    currency: str | None = None
    date_order: str | None = None
    period: str | None = None
    """What pay is quoted by, when the ad does not say."""


_HABITS = {
    "HK": CountryDefaults("HKD", "dmy", "month"),
    "CN": CountryDefaults("CNY", "ymd", "month"),
    "AU": CountryDefaults("AUD", "dmy", "year"),
    "MO": CountryDefaults("MOP", "dmy", "month"),
    "TW": CountryDefaults("TWD", "ymd", "month"),
    "SG": CountryDefaults("SGD", "dmy", "month"),
    "MY": CountryDefaults("MYR", "dmy", "month"),
    "JP": CountryDefaults("JPY", "ymd", "month"),
    "NZ": CountryDefaults("NZD", "dmy", "year"),
    "GB": CountryDefaults("GBP", "dmy", "year"),
    "IE": CountryDefaults("EUR", "dmy", "year"),
    "US": CountryDefaults("USD", "mdy", "year"),
    "CA": CountryDefaults("CAD", None, "year"),
}


def habits(country: str | None) -> CountryDefaults:
    return _HABITS.get((country or "").upper(), CountryDefaults())
