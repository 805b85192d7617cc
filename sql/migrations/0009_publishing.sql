-- The settings that shape a region's documents, as a cycle last applied them. Null is the defaults.
ALTER TABLE regions ADD publishing jsonb;
