frontpage: csv
start: http://127.0.0.1:36187/feed.csv
