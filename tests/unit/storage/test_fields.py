import io
import zipfile

from lxml import etree

from crawler.config.fields import FIELDS, PUBLISHED, RESERVED, STANDARD
from crawler.storage.solr.configset import configset


def test_the_schema_declares_each_field_that_an_extra_field_could_not_stand_in_for():
    schema = etree.fromstring(zipfile.ZipFile(io.BytesIO(configset().archive)).read("schema.xml"))
    declared = {field.get("name"): field for field in schema.iter("field")}
    assert dict(declared["location_path"].attrib) == {"name": "location_path", "type": "code", "multiValued": "true"}
    assert {field.name for field in FIELDS if field.many} <= declared.keys()
    assert {field.get("type") for field in declared.values()} <= {kind.get("name") for kind in schema.iter("fieldType")}


def test_a_name_has_one_entry_and_is_not_both_standard_and_reserved():
    assert len({field.name for field in FIELDS}) == len(FIELDS)
    assert RESERVED.isdisjoint(STANDARD)
    assert "posted" in STANDARD and "posted" not in PUBLISHED
