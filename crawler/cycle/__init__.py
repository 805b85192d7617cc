"""What a step runs on: its context, its counts, its fetching process and the recorder."""
