"""Every field that freshcrawl knows. Any other name in a definition makes an extra field.

The document, the Solr schema, the columns of `export` and the names that a definition may not use all follow from
FIELDS. A computed field needs a stage of the classifier too.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

SolrType = Literal["value", "values", "code", "label", "prose", "stored", "boolean", "int", "double", "date", "point"]
"""The field types of storage/solr/conf/schema.xml.j2."""


class Origin(Enum):
    WRITTEN = auto()
    """A selector gives it, and it is published as written."""
    READ = auto()
    """A selector gives it, and only what the classifier makes of it is published."""
    INFERRED = auto()
    """The classifier finds it. An extra field of that name is its input."""
    COMPUTED = auto()
    """It is worked out, so no selector may give it."""
    YIELDING = auto()
    """It is worked out, unless the ad has an extra field of that name. So its type must take any text."""


@dataclass(frozen=True)
class Field:
    name: str
    origin: Origin
    type: SolrType | None = "value"
    """None if no document has it."""
    many: bool = False
    boost: int = 0
    """Its weight in a search by words. With over ten such fields, the longest query would pass Lucene's limit."""
    facet: str | None = None
    """The name under which `search` counts its values."""

    @property
    def is_declared(self) -> bool:
        """Whether the schema must name it. The others are stored as extra fields are."""
        return self.type is not None and (self.type != "value" or self.many)


FIELDS = (
    Field("id", Origin.COMPUTED, "code"),
    Field("url", Origin.COMPUTED),
    Field("region", Origin.COMPUTED, "code", facet="region"),
    Field("site", Origin.COMPUTED, "code", facet="site"),
    Field("title", Origin.WRITTEN, "label", boost=1000),
    Field("company", Origin.WRITTEN, "label", boost=200),
    Field("description", Origin.WRITTEN, "prose", boost=1),
    Field("location", Origin.WRITTEN, "label", boost=100),
    Field("location_code", Origin.COMPUTED, "code"),
    Field("location_path", Origin.COMPUTED, "code", many=True, facet="location"),
    Field("location_names", Origin.COMPUTED, "label", many=True, boost=100),
    Field("remote", Origin.COMPUTED, "boolean"),
    Field("category", Origin.WRITTEN, "label", boost=100),
    Field("category_code", Origin.COMPUTED, "code"),
    Field("category_path", Origin.COMPUTED, "code", many=True, facet="category"),
    Field("employment_type", Origin.READ),
    Field("education", Origin.INFERRED),
    Field("experience_years", Origin.COMPUTED, "int"),
    Field("salary", Origin.WRITTEN),
    Field("salary_min", Origin.COMPUTED, "double"),
    Field("salary_max", Origin.COMPUTED, "double"),
    Field("salary_currency", Origin.COMPUTED),
    Field("salary_period", Origin.COMPUTED),
    Field("salary_yearly", Origin.COMPUTED, "double"),
    Field("posted", Origin.READ, None),
    Field("posted_at", Origin.COMPUTED, "date"),
    Field("valid_through", Origin.READ, "date"),
    Field("first_seen", Origin.COMPUTED, "date"),
    Field("fetched_at", Origin.COMPUTED, "date"),
    Field("anchors", Origin.COMPUTED, "label", many=True, boost=300),
    Field("duplicates", Origin.COMPUTED, "values", many=True),
    Field("country_code", Origin.COMPUTED),
    Field("country_codes", Origin.YIELDING, "values", many=True),
    Field("location_point", Origin.YIELDING),
    Field("location_points", Origin.YIELDING, "values", many=True),
    Field("workplace_type", Origin.YIELDING),
    Field("employment_types", Origin.YIELDING, "values", many=True),
    Field("salary_source", Origin.YIELDING),
    Field("valid_through_source", Origin.YIELDING),
    Field("description_html", Origin.WRITTEN, "stored"),
    Field("apply_url", Origin.WRITTEN),
    Field("logo", Origin.WRITTEN),
    Field("reference", Origin.WRITTEN),
    Field("company_code", Origin.COMPUTED),
    Field("company_name", Origin.YIELDING),
    Field("_synonyms_", Origin.COMPUTED, "label", many=True, boost=500),  # these three: storage/solr/findable.py
    Field("_also_", Origin.COMPUTED, "label", many=True, boost=100),
    Field("_text_synonyms_", Origin.COMPUTED, "label", many=True, boost=1),
    Field("_points_", Origin.COMPUTED, "point", many=True),  # location_points, for a search by distance
    Field("score", Origin.COMPUTED, None),  # Solr's own
)

STANDARD = tuple(field.name for field in FIELDS if field.origin in (Origin.WRITTEN, Origin.READ))
"""The names that a definition's `fields` has a use for."""
ONCE_EXTRA = frozenset({"description_html", "apply_url", "logo", "reference", "location_point"})
"""Sites had these as extra fields. So another spelling stays an extra field, and a selector beats a JobPosting."""
RESERVED = frozenset(field.name for field in FIELDS if field.origin is Origin.COMPUTED)
PUBLISHED = tuple(field.name for field in FIELDS if field.type and not field.name.startswith("_"))
"""A document's own fields, in the order shown."""
YIELDING = frozenset(field.name for field in FIELDS if field.origin is Origin.YIELDING)
YIELDING_LISTS = frozenset(field.name for field in FIELDS if field.name in YIELDING and field.many)
NOT_AS_WRITTEN = frozenset(field.name for field in FIELDS if field.origin is not Origin.WRITTEN) - YIELDING
FACETS = {field.facet: field.name for field in FIELDS if field.facet}

FROM_PROSE = "text"
"""The `valid_through_source` of a closing date that is only a guess, and so closes no ad."""
