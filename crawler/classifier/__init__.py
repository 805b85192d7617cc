"""Records to codes, numbers and dates."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawler.classifier.classifier import ANYWHERE, Classified, Classifier, check_tables, load_classifier

__all__ = ["ANYWHERE", "Classified", "Classifier", "check_tables", "load_classifier"]


def __getattr__(name: str) -> Any:
    # The readers compile many patterns, which the package's other users should not pay for.
    if name in __all__:
        from crawler.classifier import classifier

        return getattr(classifier, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
