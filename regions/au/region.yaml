# ../hk/region.yaml explains each key.
name: Australia
country: AU
elsewhere: drop
shared: true
unlisted: 3d
max_age: 60d

# These suit the demo boards, which run on this machine. For real boards, start from the defaults.
every: 1m
budget: 30s
background: 15s
delay: 100ms
recheck: 10m
sweep: 5m
