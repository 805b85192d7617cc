-- configure --
-- The planner's defaults suit spinning disks, and make it read a whole table for a batch of ids.
-- The keepalives free the locks of a machine that vanished.
SET search_path = freshcrawl;
SET TimeZone = 'UTC';
SET jit = off;
SET random_page_cost = 1.1;
SET max_parallel_workers_per_gather = 0;
SET work_mem = '32MB';
SET client_min_messages = warning;
SET tcp_keepalives_idle = 5;
SET tcp_keepalives_interval = 2;
SET tcp_keepalives_count = 3;

-- lock_writes --
SELECT pg_advisory_xact_lock(hashtextextended('freshcrawl writes ' || %(region)s, 0));

-- try_lock --
SELECT pg_try_advisory_lock(hashtextextended('freshcrawl ' || %(name)s, 0));

-- lock --
SELECT pg_advisory_lock(hashtextextended('freshcrawl ' || %(name)s, 0));

-- unlock --
SELECT pg_advisory_unlock(hashtextextended('freshcrawl ' || %(name)s, 0));

-- lock_holder --
SELECT a.application_name
FROM pg_locks l JOIN pg_stat_activity a USING (pid)
WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 1 AND a.datname = current_database()
  AND (l.classid::bigint << 32) | l.objid::bigint = hashtextextended('freshcrawl ' || %(name)s, 0);

-- try_share_lock --
-- The same key as in `lock`, so that the workers of a step exclude a run of the whole step.
SELECT pg_try_advisory_lock_shared(hashtextextended('freshcrawl ' || %(name)s, 0));

-- share_lock --
SELECT pg_advisory_lock_shared(hashtextextended('freshcrawl ' || %(name)s, 0));

-- unshare_lock --
SELECT pg_advisory_unlock_shared(hashtextextended('freshcrawl ' || %(name)s, 0));
