# Example alert rules for freshcrawl. guides/operations.md has the scrape job, and what to do about each alert.
groups:
  - name: freshcrawl
    rules:
      - alert: FreshcrawlDown
        expr: up{job="freshcrawl"} == 0 or absent(up{job="freshcrawl"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The metrics cannot be read. Airflow's API server or Postgres is down, or the token is wrong.

      - alert: FreshcrawlSchedulerDown
        expr: freshcrawl_scheduler_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: serving_index does not run, so freshcrawl sends no alerts of its own.

      - alert: FreshcrawlRegionBreached
        expr: freshcrawl_region_ok == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.region }} is outside its target. `freshcrawl freshness` gives the cause."

      - alert: FreshcrawlSiteAtRisk
        expr: freshcrawl_site_staleness_seconds >= freshcrawl_site_target_seconds * 2 / 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.region }}/{{ $labels.site }} has been stale for {{ $value | humanizeDuration }}."

      - alert: FreshcrawlSiteChanged
        expr: freshcrawl_site_finding{kind=~"broken|blocked|errors|fill_rate|held"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.region }}/{{ $labels.site }} has the finding {{ $labels.kind }}."

      - alert: FreshcrawlStepFailing
        expr: freshcrawl_step_failed == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The step {{ $labels.step }} of {{ $labels.region }} keeps failing."

      - alert: FreshcrawlAlertsUndelivered
        expr: freshcrawl_alerts_undelivered > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Alerts do not reach the webhook or the notifier.
