CREATE TEMPORARY VIEW our_parquet USING parquet OPTIONS (path 'by-matchbook/parquet');
CREATE TEMPORARY VIEW their_parquet USING parquet OPTIONS (path 'by-spark/parquet');
CREATE TEMPORARY VIEW our_json USING json OPTIONS (path 'by-matchbook/json');
CREATE TEMPORARY VIEW their_json USING json OPTIONS (path 'by-spark/json');
CREATE TEMPORARY VIEW our_csv USING csv OPTIONS (path 'by-matchbook/csv', header true, inferSchema true);
CREATE TEMPORARY VIEW their_csv USING csv OPTIONS (path 'by-spark/csv', header true, inferSchema true);
SELECT * FROM our_parquet UNION ALL SELECT * FROM their_parquet ORDER BY id;
SELECT * FROM our_json UNION ALL SELECT * FROM their_json ORDER BY id;
SELECT * FROM our_csv UNION ALL SELECT * FROM their_csv ORDER BY id;
DESCRIBE our_parquet;
DESCRIBE their_parquet;
DESCRIBE their_json;
DESCRIBE their_csv;

CREATE TEMPORARY VIEW our_packed USING csv OPTIONS (path 'by-matchbook/packed');
CREATE TEMPORARY VIEW their_packed USING csv OPTIONS (path 'by-spark/packed');
CREATE TEMPORARY VIEW our_rare USING parquet OPTIONS (path 'by-matchbook/rare');
CREATE TEMPORARY VIEW their_rare USING parquet OPTIONS (path 'by-spark/rare');
CREATE TEMPORARY VIEW our_partitioned (id INT, single FLOAT, huge DECIMAL(25, 1), note STRING, list ARRAY<INT>,
  tiny TINYINT, big BIGINT, wide DOUBLE, price DECIMAL(4, 2), folder STRING, flag BOOLEAN, day DATE, instant TIMESTAMP, clock TIMESTAMP_NTZ)
  USING parquet OPTIONS (path 'by-matchbook/partitioned');
CREATE TEMPORARY VIEW their_partitioned (id INT, single FLOAT, huge DECIMAL(25, 1), note STRING, list ARRAY<INT>,
  tiny TINYINT, big BIGINT, wide DOUBLE, price DECIMAL(4, 2), folder STRING, flag BOOLEAN, day DATE, instant TIMESTAMP, clock TIMESTAMP_NTZ)
  USING parquet OPTIONS (path 'by-spark/partitioned');
SELECT * FROM our_packed UNION ALL SELECT * FROM their_packed ORDER BY 1;
SELECT * FROM our_rare;
SELECT * FROM their_rare;
DESCRIBE our_rare;
DESCRIBE their_rare;
SELECT * FROM our_partitioned UNION ALL SELECT * FROM their_partitioned ORDER BY id;
SELECT id FROM our_partitioned WHERE day = DATE '2024-02-29' UNION ALL SELECT id FROM their_partitioned WHERE folder IS NULL ORDER BY id;
SELECT id, folder, day, big FROM parquet.`WORK_DIR/by-matchbook/partitioned` UNION ALL SELECT id, folder, day, big FROM parquet.`WORK_DIR/by-spark/partitioned` ORDER BY id;

CREATE TABLE t1 (id INT, value INT, cid INT, did INT) USING parquet;
CREATE TABLE t2 (id INT, value INT, cid INT, did INT) USING parquet;
INSERT INTO t1 VALUES (1, 1, 1, 1), (10, 1, 1, 2);
INSERT INTO t2 VALUES (10, 1, 1, 1), (10, 1, 1, 1);
SELECT sum(v) FROM (
  SELECT t1.id, 1 + 2 + t1.value AS v FROM t1 JOIN t2
  WHERE t1.id = t2.id AND t1.cid = 1 AND t1.did = t1.cid + 1 AND t2.id > 5) iteblog;

CREATE TABLE sale (id BIGINT, price DECIMAL(9, 2), day DATE, note STRING DEFAULT 'none', shop STRING) USING parquet PARTITIONED BY (shop);
INSERT INTO sale (id, price, day, shop)
SELECT id, nullif(id * 37 % 101, 5) / 4, date_add(DATE '2024-01-01', int(id % 90)), concat('shop ', id % 3) FROM range(5000);
SHOW PARTITIONS sale;
SHOW CREATE TABLE sale;
SELECT shop, month(day), count(price), sum(price), avg(price), count(DISTINCT day), max(note) FROM sale GROUP BY ROLLUP (1, 2) ORDER BY 1, 2;
SELECT id, rank() OVER (PARTITION BY shop ORDER BY price DESC), sum(price) OVER (ORDER BY id ROWS 2 PRECEDING) FROM sale ORDER BY id LIMIT 8;
SELECT count(*) FROM sale s WHERE price > (SELECT avg(price) FROM sale WHERE day = s.day) AND id NOT IN (SELECT id FROM t1);
SELECT t1.id, count(t2.id) FROM t1 FULL JOIN t2 USING (id) GROUP BY 1 ORDER BY 1;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i * 2 FROM n WHERE i < 50) SELECT sort_array(collect_list(i)) FROM n;

CREATE FUNCTION with_tax(amount DECIMAL(9, 2), rate DECIMAL(3, 2) DEFAULT 0.19) RETURNS DECIMAL(9, 2) RETURN amount * (1 + rate);
DECLARE wanted = 42;
EXECUTE IMMEDIATE 'SELECT with_tax(price), date_format(day, ?) FROM sale WHERE id = ?' USING 'EEEE d MMMM', wanted;

CREATE TEMPORARY VIEW our_orc USING orc OPTIONS (path 'by-matchbook/orc');
CREATE TEMPORARY VIEW their_orc USING orc OPTIONS (path 'by-spark/orc');
CREATE TEMPORARY VIEW our_avro USING avro OPTIONS (path 'by-matchbook/avro');
CREATE TEMPORARY VIEW their_avro USING avro OPTIONS (path 'by-spark/avro');
CREATE TEMPORARY VIEW our_indexed USING orc OPTIONS (path 'by-matchbook/indexed');
CREATE TEMPORARY VIEW their_indexed USING orc OPTIONS (path 'by-spark/indexed');
SELECT * FROM our_orc UNION ALL SELECT * FROM their_orc ORDER BY id;
SELECT * FROM our_avro UNION ALL SELECT * FROM their_avro ORDER BY id;
SELECT * FROM (TABLE our_indexed UNION ALL TABLE their_indexed) WHERE id IN (3, 3001, 4999) ORDER BY id;
SELECT count(*) FROM our_indexed WHERE note >= 'n4' AND price > 1000 AND early > DATE '1511-01-01' AND word = 'k4'
  AND instant > TIMESTAMP '1969-11-04 00:00:00' AND flag;
DESCRIBE our_orc;
DESCRIBE our_avro;
