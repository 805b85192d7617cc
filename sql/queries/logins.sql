-- failed --
SELECT settings, failures, next_try, problem FROM failed_logins WHERE site_id = %(site_id)s;

-- save --
INSERT INTO failed_logins VALUES (%(site_id)s, %(settings)s, %(failures)s, %(next_try)s, %(problem)s)
ON CONFLICT (site_id) DO UPDATE
SET (settings, failures, next_try, problem) = (excluded.settings, excluded.failures, excluded.next_try, excluded.problem);

-- clear --
DELETE FROM failed_logins WHERE site_id = %(site_id)s;
