"""What a country's boards leave unsaid about pay."""

from functools import cache
from typing import NamedTuple

from crawler.config.countries import countries

_PAID_BY_THE_MONTH = frozenset(["AE", "CN", "ET", "HK", "ID", "JP", "MO", "MY", "PH", "SG", "TH", "TW", "VN"])


class PayHabits(NamedTuple):
    currency: str | None = None
    dollar: str | None = None
    """What a bare $ means."""
    monthly: bool = False
    """Pay is quoted by the month, unless it is very large."""


@cache
def pay_habits(country: str | None, home: str | None) -> PayHabits:
    """For an ad in `country`, on a board of the region in `home`."""
    known, local = countries().get(country or ""), countries().get(home or "")
    if known is None:
        return PayHabits()
    dollar: str | None = known.currency
    if not known.writes_dollar_sign:
        # A Hong Kong board's job in Shenzhen may pay in either kind of dollar.
        dollar = None if local and local.writes_dollar_sign and local.currency != "USD" else "USD"
    return PayHabits(known.currency or None, dollar, country in _PAID_BY_THE_MONTH)
