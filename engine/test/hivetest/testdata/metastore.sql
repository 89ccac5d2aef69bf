exec
CREATE DATABASE shop COMMENT 'what we sell'

exec
USE shop

exec
CREATE TABLE sales (Id BIGINT, Amount DECIMAL(9, 2) COMMENT 'in euros', Place STRUCT<`Zip code`: INT>, Code CHAR(3))
USING parquet PARTITIONED BY (Day DATE, Shop STRING, N INT)

exec
INSERT INTO sales SELECT id, id * 1.5, struct(int(id)), 'a', DATE'2024-01-01' + int(id % 2),
  element_at(array('north', 'a/b c', NULL), int(id % 3) + 1), nullif(int(id % 4), 3) FROM range(0, 12, 1, 1)

exec
ALTER TABLE sales ADD COLUMN Kind STRING DEFAULT 'old'

query
SELECT * FROM sales
----
4	6.00	{"Zip code":4}	a  	old	2024-01-01	a/b c	0
10	15.00	{"Zip code":10}	a  	old	2024-01-01	a/b c	2
0	0.00	{"Zip code":0}	a  	old	2024-01-01	north	0
6	9.00	{"Zip code":6}	a  	old	2024-01-01	north	2
5	7.50	{"Zip code":5}	a  	old	2024-01-02	NULL	1
11	16.50	{"Zip code":11}	a  	old	2024-01-02	NULL	NULL
1	1.50	{"Zip code":1}	a  	old	2024-01-02	a/b c	1
7	10.50	{"Zip code":7}	a  	old	2024-01-02	a/b c	NULL
9	13.50	{"Zip code":9}	a  	old	2024-01-02	north	1
8	12.00	{"Zip code":8}	a  	old	2024-01-01	NULL	0
2	3.00	{"Zip code":2}	a  	old	2024-01-01	NULL	2
3	4.50	{"Zip code":3}	a  	old	2024-01-02	north	NULL

query
SELECT sum(id) FROM sales WHERE shop = 'north' AND n >= 1
----
15

query
SELECT sum(id) FROM sales WHERE shop = 'a/b c' OR n IN (0, 2)
----
38

query
SELECT sum(id) FROM sales WHERE shop IS NULL AND day > DATE'2024-01-01'
----
16

query
SELECT count(*) FROM sales WHERE n = 99
----
0

query
SELECT sum(s.id) FROM sales s JOIN range(2) r ON s.n = r.id
----
27

query
SELECT id, place FROM sales ORDER BY amount DESC LIMIT 2
----
11	{"Zip code":11}
10	{"Zip code":10}

query
SELECT count(DISTINCT _metadata.file_path) FROM sales
----
12

query
SHOW PARTITIONS sales PARTITION (n = 1)
----
Day=2024-01-02/Shop=__HIVE_DEFAULT_PARTITION__/N=1
Day=2024-01-02/Shop=a%2Fb c/N=1
Day=2024-01-02/Shop=north/N=1

# Only the partitions in the metastore count, wherever they lie and whatever their format.
exec
CREATE TABLE moved (n INT) PARTITIONED BY (month INT) STORED AS TEXTFILE LOCATION '$d/moved'

exec
INSERT INTO moved PARTITION (month = 1) VALUES (1)

exec
INSERT OVERWRITE DIRECTORY '$d/moved/month=2' USING csv VALUES (20)

exec
INSERT OVERWRITE DIRECTORY '$d/elsewhere' USING csv VALUES (300)

exec
ALTER TABLE moved ADD PARTITION (month = '03') LOCATION '$d/elsewhere' PARTITION (month = 4)

exec
ALTER TABLE moved SET SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('serialization.null.format' = '1')

query
SELECT * FROM moved
----
NULL	1
300	3

query
SELECT * FROM moved WHERE month = 3
----
300	3

exec
CREATE TABLE events (at TIMESTAMP_NTZ, wait INTERVAL DAY, note STRING) USING json OPTIONS (timestampNTZFormat 'dd.MM.yyyy HH')

exec
INSERT INTO events VALUES (TIMESTAMP_NTZ'2024-02-03 04:00:00', INTERVAL 2 DAYS, 'late')

query
SELECT * FROM events
----
2024-02-03 04:00:00	2 00:00:00.000000000	late

exec
CREATE TABLE buckets USING orc CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT id FROM range(0, 5, 1, 1)

query
SELECT * FROM buckets
----
0
1
3
2
4

exec
CREATE VIEW totals (shop, total) AS SELECT shop, sum(amount) AS s FROM sales GROUP BY ALL

query
SELECT * FROM totals
----
a/b c	33.00
north	27.00
NULL	39.00

exec
SET spark.sql.ansi.enabled = false

exec
CREATE VIEW lenient AS SELECT int(note) AS n, * FROM events

exec
SET spark.sql.ansi.enabled = true

query
SELECT n, note FROM lenient
----
NULL	late

exec
CREATE TABLE lake USING delta AS SELECT id FROM range(0, 4, 1, 1)

exec
DELETE FROM lake WHERE id = 1

query
SELECT * FROM lake
----
0
2
3

query
SELECT * FROM lake VERSION AS OF 0
----
0
1
2
3

exec
CREATE TABLE ice.shop.berg (id BIGINT) USING iceberg TBLPROPERTIES ('engine.hive.lock-enabled' = 'false')

exec
INSERT INTO ice.shop.berg VALUES (1), (2)

exec
DELETE FROM ice.shop.berg WHERE id = 1

query
SELECT * FROM ice.shop.berg
----
2

query
SELECT count(*) FROM ice.shop.berg.snapshots
----
2

query
SHOW TABLES
----
berg
buckets
events
lake
lenient
moved
sales
totals

query
SHOW VIEWS
----
lenient
totals

query
SHOW DATABASES
----
default
shop

query
SELECT * FROM absent
----
error TABLE_OR_VIEW_NOT_FOUND

query
SELECT * FROM absent.sales
----
error TABLE_OR_VIEW_NOT_FOUND

query ours
SELECT * FROM berg
----
2

query ours
INSERT INTO events VALUES (NULL, NULL, NULL)
----
error NOT_IMPLEMENTED

query ours
DELETE FROM lake
----
error NOT_IMPLEMENTED

query ours
ALTER TABLE moved DROP PARTITION (month = 1)
----
error NOT_IMPLEMENTED

query ours
CONVERT TO DELTA sales
----
error NOT_IMPLEMENTED

query ours
DROP TABLE sales
----
error NOT_IMPLEMENTED

query ours
CREATE OR REPLACE TABLE lake USING delta AS SELECT 1 AS id
----
error NOT_IMPLEMENTED

query ours
CREATE TABLE fresh (n INT) USING parquet
----
error NOT_IMPLEMENTED

query
SELECT (SELECT count(*) FROM lake), (SELECT count(*) FROM moved)
----
3	2
