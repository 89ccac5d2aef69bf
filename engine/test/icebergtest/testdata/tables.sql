-- Spark runs these in the catalog lake. write.py then adds what only Iceberg's own API can write.
CREATE NAMESPACE shop;
USE shop;

CREATE TABLE kinds (
  id INT NOT NULL COMMENT 'the key', flag BOOLEAN, big BIGINT, f FLOAT, d DOUBLE, price DECIMAL(9, 2),
  wide DECIMAL(30, 5), day DATE, at TIMESTAMP, local TIMESTAMP_NTZ, name STRING, raw BINARY,
  tags ARRAY<STRING>, sizes MAP<STRING, INT>, `odd name` STRUCT<x: INT, y: STRING>)
COMMENT 'one of each' TBLPROPERTIES ('format-version' = '1', 'write.metadata.compression-codec' = 'gzip');
INSERT INTO kinds VALUES
  (1, true, 5000000000, 1.5, -2.5, -12.34, 123456789012345678901234.5, DATE'1500-03-01',
    TIMESTAMP'1969-12-31 23:59:59.5Z', TIMESTAMP_NTZ'2024-02-29 12:00:00', 'a name that is longer than sixteen letters',
    X'41', array('a', NULL), map('s', 1), named_struct('x', 1, 'y', 'one')),
  (2, false, -1, float('NaN'), double('NaN'), 0, -1, DATE'2024-01-01', TIMESTAMP'2024-01-01 00:00:00Z',
    TIMESTAMP_NTZ'1000-01-01 00:00:00', 'żółw', X'4243', array(), map(), named_struct('x', NULL, 'y', 'two'));
INSERT INTO kinds (id) VALUES (3);

CREATE TABLE events (id BIGINT, at TIMESTAMP, city STRING, amount DECIMAL(6, 2))
PARTITIONED BY (days(at), bucket(2, id)) TBLPROPERTIES ('write.metadata.metrics.default' = 'none');
INSERT INTO events VALUES (1, TIMESTAMP'1969-12-31 23:00:00Z', 'Oslo', 1.5), (2, TIMESTAMP'2024-03-01 00:00:00Z', 'Rome', -0.25),
  (3, TIMESTAMP'2024-03-01 23:59:59.999999Z', 'Riga', 10), (4, NULL, NULL, NULL);
ALTER TABLE events DROP PARTITION FIELD bucket(2, id);
ALTER TABLE events REPLACE PARTITION FIELD days(at) WITH months(at);
ALTER TABLE events ADD PARTITION FIELD truncate(2, city);
ALTER TABLE events ADD PARTITION FIELD truncate(100, amount);
INSERT INTO events VALUES (5, TIMESTAMP'2024-04-30 10:00:00Z', 'Rome', -0.25), (6, TIMESTAMP'2024-05-01 00:00:00Z', 'Łódź', 7.77);

CREATE TABLE evolved (id INT, gone STRING, ratio FLOAT, price DECIMAL(5, 2), a STRING, b STRING, region INT,
  place STRUCT<city: STRING, zip: INT>, items ARRAY<STRUCT<sku: STRING, n: INT>>, notes MAP<STRING, STRUCT<n: INT>>)
PARTITIONED BY (region);
INSERT INTO evolved VALUES (1, 'old', 0.5, 999.99, 'a1', 'b1', 7, ('Oslo', 150), array(('nut', 2)), map('k', named_struct('n', 1)));
ALTER TABLE evolved CREATE TAG first;
ALTER TABLE evolved CREATE BRANCH side;
ALTER TABLE evolved DROP COLUMNS gone, place.zip;
ALTER TABLE evolved ADD COLUMNS gone INT, place.zip STRING, items.element.note STRING;
ALTER TABLE evolved ALTER COLUMN id TYPE BIGINT, ratio TYPE DOUBLE, price TYPE DECIMAL(25, 2), region TYPE BIGINT,
  items.element.n TYPE BIGINT;
ALTER TABLE evolved RENAME COLUMN a TO c;
ALTER TABLE evolved RENAME COLUMN b TO a;
ALTER TABLE evolved RENAME COLUMN place.city TO town;
ALTER TABLE evolved RENAME COLUMN notes.value.n TO count;
INSERT INTO evolved VALUES (5000000000, 0.1, 100000, 'c2', 'a2', 8, ('Rome', 'I-00'), array(('bolt', 3, 'new')), map(), 9);

CREATE TABLE positions (id BIGINT, odd INT) PARTITIONED BY (odd) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read',
  'write.update.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition');
INSERT INTO positions SELECT id, id % 2 FROM range(0, 6000, 1, 1);
INSERT INTO positions SELECT id, id % 2 FROM range(6000, 6010, 1, 1);
DELETE FROM positions WHERE id % 3 = 0;
ALTER TABLE positions CREATE TAG second_version;
ALTER TABLE positions SET TBLPROPERTIES ('format-version' = '3');
UPDATE positions SET id = -id WHERE odd = 1 AND id % 5 = 0;

CREATE TABLE story (id INT, word STRING);
INSERT INTO story VALUES (1, 'one');
ALTER TABLE story CREATE TAG `V1.0`;
INSERT INTO story VALUES (2, 'two');
ALTER TABLE story CREATE BRANCH draft;
INSERT INTO shop.story.branch_draft VALUES (9, 'nine');
INSERT OVERWRITE story VALUES (3, 'three');
CALL system.set_current_snapshot(table => 'shop.story', ref => 'V1.0');
INSERT INTO story VALUES (4, 'four');

CREATE TABLE mixed (id INT, word STRING, place STRUCT<city: STRING>)
TBLPROPERTIES ('write.format.default' = 'orc', 'write.delete.mode' = 'merge-on-read');
INSERT INTO mixed SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'orc', named_struct('city', 'Oslo')), (2, 'orc', NULL), (3, 'orc', NULL);
DELETE FROM mixed WHERE id = 2;
ALTER TABLE mixed SET TBLPROPERTIES ('write.format.default' = 'avro');
INSERT INTO mixed SELECT /*+ COALESCE(1) */ * FROM VALUES (4, 'avro', named_struct('city', 'Rome')), (5, 'avro', NULL);
DELETE FROM mixed WHERE id = 5;
ALTER TABLE mixed SET TBLPROPERTIES ('write.format.default' = 'parquet');
ALTER TABLE mixed RENAME COLUMN place.city TO town;
INSERT INTO mixed VALUES (6, 'parquet', NULL);

CREATE TABLE empty (id INT);
