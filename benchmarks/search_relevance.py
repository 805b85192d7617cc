"""Precision and recall of `search` on labelled job titles, without and with synonyms.

    python -m benchmarks.search_relevance FOLDER

FOLDER holds LANGUAGE-corpus.tsv (id, title) and LANGUAGE-queries.tsv (query, relevant ids joined by |).
"""

import sys
import tempfile
from pathlib import Path

from crawler.storage.documents import Settings
from crawler.storage.solr.collections import Solr, region_alias
from crawler.storage.solr.findable import Findable
from crawler.storage.solr.search import Query, search
from tests.support import servers


def rows(file):
    return [line.split("\t") for line in file.read_text("utf-8").splitlines()[1:]]


def main(folder):
    findable = Findable(Settings())
    with tempfile.TemporaryDirectory() as scratch, servers.solr(Path(scratch)) as server, Solr(server.url) as solr:
        for corpus in sorted(folder.glob("*-corpus.tsv")):
            language = corpus.name.partition("-")[0]
            docs = [{"id": name, "title": title} for name, title in rows(corpus)]
            solr.create(language)
            assert not solr.add(language, [doc | findable.fields(doc) for doc in docs])
            solr.commit(language)
            solr.set_alias(region_alias(language), [language])
            queries = {text: set(ids.split("|")) for text, ids in rows(folder / f"{language}-queries.tsv")}
            for synonyms in (False, True):
                found = {
                    text: {
                        doc["id"]
                        for doc in search(server.url, Query(text, language, limit=1000, synonyms=synonyms)).docs
                    }
                    for text in queries
                }
                right = sum(len(found[text] & queries[text]) for text in queries)
                print(
                    f"{language}, synonyms {'on ' if synonyms else 'off'}: "
                    f"precision {right / sum(map(len, found.values())):.3f}, "
                    f"recall {right / sum(map(len, queries.values())):.3f}, "
                    f"{sum(not ids for ids in found.values())} of {len(queries)} queries find nothing"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
