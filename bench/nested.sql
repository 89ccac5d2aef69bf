-- Queries over the nested and textual columns of bookings.sql. Large results are summed up.
-- After "duckdb:" comes DuckDB's spelling, where it differs. After "check:" comes a query over what was written to {out}.

-- name: fields
SELECT guest.home.country, hotel.stars, count(*), sum(guest.age) FROM bookings GROUP BY ALL ORDER BY ALL;

-- name: field-filter
SELECT count(*), max(reference) FROM bookings WHERE hotel.city = 'Oslo' AND guest.age > 60 AND rooms[0].kind = 'suite';
-- duckdb:
SELECT count(*), max(reference) FROM bookings WHERE hotel.city = 'Oslo' AND guest.age > 60 AND rooms[1].kind = 'suite';

-- name: explode
SELECT room.kind, sum(room.nights * room.cents) FROM (SELECT explode(rooms) AS room FROM bookings) GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT room.kind, sum(room.nights * room.cents) FROM (SELECT unnest(rooms) AS room FROM bookings) GROUP BY ALL ORDER BY ALL;

-- name: explode-map
SELECT key, value, count(*) FROM (SELECT explode(labels) FROM bookings) GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT key, value, count(*) FROM (SELECT unnest(map_entries(labels), recursive := true) FROM bookings) GROUP BY ALL ORDER BY ALL;

-- name: map-lookup
SELECT labels['channel'], count(labels['coupon']) FROM bookings GROUP BY ALL ORDER BY ALL;

-- name: lambdas
SELECT sum(aggregate(transform(filter(rooms, r -> r.nights > 2), r -> r.nights * r.cents), 0L, (a, b) -> a + b)) FROM bookings;
-- duckdb:
SELECT sum(list_sum(list_transform(list_filter(rooms, lambda r: r.nights > 2), lambda r: r.nights * r.cents))) FROM bookings;

-- name: array-sets
SELECT array_join(array_sort(array_distinct(extras)), '+') AS chosen, count(*) FROM bookings
WHERE array_contains(extras, 'spa') GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT array_to_string(list_sort(list_distinct(extras)), '+') AS chosen, count(*) FROM bookings
WHERE list_contains(extras, 'spa') GROUP BY ALL ORDER BY ALL;

-- name: json-path
SELECT get_json_object(payment, '$.card.brand'), sum(int(get_json_object(payment, '$.cents'))) FROM bookings GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT payment ->> '$.card.brand', sum((payment ->> '$.cents')::INT) FROM bookings GROUP BY ALL ORDER BY ALL;

-- name: from-json
SELECT attempt.code, count(*), max(attempt.millis) FROM (
  SELECT explode(from_json(payment, 'attempts ARRAY<STRUCT<code: INT, millis: INT>>').attempts) AS attempt FROM bookings)
GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT attempt.code, count(*), max(attempt.millis) FROM (
  SELECT unnest(from_json(payment, '{"attempts": [{"code": "INT", "millis": "INT"}]}').attempts) AS attempt FROM bookings)
GROUP BY ALL ORDER BY ALL;

-- name: to-json
SELECT sum(length(to_json(guest))), max(to_json(rooms)) FROM bookings;
-- duckdb:
SELECT sum(length(to_json(guest)::TEXT)), max(to_json(rooms)::TEXT) FROM bookings;

-- name: url-parts
SELECT parse_url(url, 'HOST'), parse_url(url, 'QUERY', 'source'), count(*) FROM bookings GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT split_part(url, '/', 3), regexp_extract(url, '[?&]source=([^&]*)', 1), count(*) FROM bookings GROUP BY ALL ORDER BY ALL;

-- name: regexp-extract
SELECT count(DISTINCT regexp_extract(url, '/hotels/([0-9]+)/(rooms|photos)', 1)) FROM bookings;

-- name: regexp-match
SELECT count(*) FROM bookings WHERE review RLIKE '(noisy|cold) [a-z]+ (room|shower)';
-- duckdb:
SELECT count(*) FROM bookings WHERE regexp_matches(review, '(noisy|cold) [a-z]+ (room|shower)');

-- name: regexp-replace
SELECT sum(length(regexp_replace(url, '[0-9]+', '#'))) FROM bookings;
-- duckdb:
SELECT sum(length(regexp_replace(url, '[0-9]+', '#', 'g'))) FROM bookings;

-- name: word-count
SELECT word, count(*) FROM (SELECT explode(split(review, ' ')) AS word FROM bookings) GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT word, count(*) FROM (SELECT unnest(split(review, ' ')) AS word FROM bookings) GROUP BY ALL ORDER BY ALL;

-- name: clean-text
SELECT upper(split_part(guest.email, '@', 2)), max(replace(trim(substr(review, 5, 30)), ' ', '_')) FROM bookings GROUP BY ALL ORDER BY ALL;

-- name: parse-dates
SELECT month(booked), sum(datediff(date(arrival_text), booked)), max(date_format(booked, 'yyyy-MM-dd HH'))
FROM (SELECT to_timestamp(booked_text, 'dd/MM/yyyy HH:mm:ss') AS booked, arrival_text FROM bookings) GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT month(booked), sum(arrival_text::DATE - booked::DATE), max(strftime(booked, '%Y-%m-%d %H'))
FROM (SELECT strptime(booked_text, '%d/%m/%Y %H:%M:%S') AS booked, arrival_text FROM bookings) GROUP BY ALL ORDER BY ALL;

-- name: hashes
SELECT max(md5(guest.email)), min(sha2(reference, 256)) FROM bookings;
-- duckdb:
SELECT max(md5(guest.email)), min(sha256(reference)) FROM bookings;

-- name: collect
SELECT sum(size(bookings)), sum(size(cities)) FROM (
  SELECT collect_list(reference) AS bookings, collect_set(hotel.city) AS cities FROM bookings GROUP BY guest.email);
-- duckdb:
SELECT sum(len(bookings)), sum(len(cities)) FROM (
  SELECT list(reference) AS bookings, list(DISTINCT hotel.city) AS cities FROM bookings GROUP BY guest.email);

-- name: medians
SELECT sum(middle), sum(high) FROM (SELECT median(points) AS middle, percentile(points, 0.9) AS high FROM bookings GROUP BY hotel.id);
-- duckdb:
SELECT sum(middle), sum(high) FROM (SELECT median(points) AS middle, quantile_cont(points, 0.9) AS high FROM bookings GROUP BY hotel.id);

-- name: text-groups
SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM bookings GROUP BY url, guest.home.country);

-- name: text-join
SELECT segment, count(*), sum(points) FROM bookings JOIN members ON guest.email = email GROUP BY ALL ORDER BY ALL;

-- name: range-join
SELECT tier, count(*) AS n FROM bookings JOIN tiers ON points BETWEEN low AND high GROUP BY ALL ORDER BY n DESC, tier LIMIT 10;

-- name: top-wide
SELECT * FROM bookings ORDER BY points DESC, id LIMIT 50;

-- name: read-json
SELECT hotel.city, sum(size(rooms)), max(guest.email) FROM '{folder}/bookings.jsonl' GROUP BY ALL ORDER BY ALL;
-- duckdb:
SELECT hotel.city, sum(len(rooms)), max(guest.email) FROM '{folder}/bookings.jsonl' GROUP BY ALL ORDER BY ALL;

-- name: read-csv
SELECT city, month(arrival), sum(points), max(review) FROM '{folder}/bookings.csv' GROUP BY ALL ORDER BY ALL;

-- name: write-parquet
INSERT OVERWRITE DIRECTORY '{out}' USING parquet TABLE bookings;
-- duckdb:
COPY bookings TO '{out}/bookings.parquet';
-- check:
SELECT count(*), sum(guest.age), max(review), max(labels['coupon']) FROM '{out}/*.parquet';

-- name: write-csv
INSERT OVERWRITE DIRECTORY '{out}' USING csv OPTIONS (header true) SELECT id, reference, guest.email, url, review, points FROM bookings;
-- duckdb:
COPY (SELECT id, reference, guest.email, url, review, points FROM bookings) TO '{out}/bookings.csv';
-- check:
SELECT count(*), sum(points), max(review) FROM '{out}/*.csv';

-- name: write-json
INSERT OVERWRITE DIRECTORY '{out}' USING json SELECT id, guest, hotel, rooms, review FROM bookings;
-- duckdb:
COPY (SELECT id, guest, hotel, rooms, review FROM bookings) TO '{out}/bookings.json';
-- check:
SELECT count(*), sum(guest.age), max(review) FROM '{out}/*.json';
