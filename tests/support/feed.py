"""A reader of the change feed, as a job site would write one."""

from crawler.publishing.changes import read_changes
from crawler.storage.migrations import open_database


class FeedReader:
    def __init__(self, project, region=None):
        self.project, self.region = project, region
        self.cursor, self.ads = None, {}

    def read(self):
        """Applies and returns the new lines."""
        with open_database(self.project.home.db_url) as db:
            lines = [line for lot in read_changes(db, self.cursor, self.region) for line in lot]
        for line in lines:
            self.apply(line)
        return lines

    def apply(self, line):
        assert line["op"] == "closed" or (line["op"] == "updated") == (line["id"] in self.ads)
        self.cursor = line["cursor"]
        if line["op"] == "closed":
            self.ads.pop(line["id"], None)
        else:
            self.ads[line["id"]] = line["doc"]

    def check(self, *regions):
        """After reading, it holds exactly what Solr does."""
        lines = self.read()
        assert self.ads == {doc["id"]: doc for region in regions for doc in region.documents().values()}
        return lines
