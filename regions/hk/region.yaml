# A region is a folder. Its name, hk, names its DAG (crawl_hk) and its Solr alias (jobs_hk).
# Every key has a default. Durations look like 500ms, 30s, 10m, 3h or 1d.
name: Hong Kong
country: HK            # picks the places, the time zone, the currency and the date order
elsewhere: drop        # keeps out ads that are only in other countries (default keep)
shared: true           # takes this country's ads from the boards in ../_shared (default false)
freshness: 3h          # the target: a new ad is searchable within this time
unlisted: 3d           # closes an ad that has left its list, though its page still answers (default never)
max_age: 60d           # closes an ad of a feed that has not shown it for so long (default never)

# The rest suits the demo boards, which run on this machine. For real boards, start from the defaults.
every: 1m              # how often the cycle runs (default 5m)
budget: 30s            # network time per step for new ads (default 3m)
background: 15s        # and for everything else (default 1m)

# A site may override these.
delay: 100ms           # between requests to one host (default 1s)
recheck: 10m           # how long until a live ad is fetched again (default 1d)
sweep: 5m              # how often the whole list is read (default 2h)
