CREATE TEMPORARY VIEW plain AS SELECT * FROM VALUES
  (1, 2Y, 3000000000L, 1.5F, -0.25D, 12.34BD, 123456789012345678901234.5BD, 'a,"b" \\ é', true, DATE '2024-02-29',
    TIMESTAMP '2024-03-31 03:00:00.125', TIMESTAMP_NTZ '1969-12-31 23:59:59.5'),
  (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  AS t(id, tiny, big, single, wide, price, huge, note, flag, day, instant, clock);

CREATE TEMPORARY VIEW nested AS SELECT *,
  array(id, NULL) AS list, map('k', array(note)) AS lookup, named_struct('day', day, 'price', price) AS pair, X'4142' AS bytes
FROM plain;

INSERT OVERWRITE DIRECTORY 'by-WRITER/parquet' USING parquet SELECT *, INTERVAL '1 02:03' DAY TO MINUTE AS span FROM nested;
INSERT OVERWRITE DIRECTORY 'by-WRITER/orc' USING orc SELECT *, INTERVAL '1 02:03' DAY TO MINUTE AS span FROM nested;
INSERT OVERWRITE DIRECTORY 'by-WRITER/avro' USING avro SELECT * EXCEPT (tiny), INTERVAL '1-2' YEAR TO MONTH AS months FROM nested;
INSERT OVERWRITE DIRECTORY 'by-WRITER/indexed' USING orc OPTIONS (compression 'zlib', `orc.row.index.stride` '1000')
SELECT id, nullif(id % 3 = 0, id % 7 = 0) AS flag, nullif('k' || id % 5, 'k1') AS word, 'n' || id AS note, id / 4BD AS price,
  timestamp_micros(id * 1234567 - 5000000000000) AS instant, array_repeat(id / 2, int(id % 3)) AS list,
  date_add(DATE '1500-01-01', int(id)) AS early
FROM range(0, 5000, 1, 1);
INSERT OVERWRITE DIRECTORY 'by-WRITER/json' USING json SELECT * FROM nested;
INSERT OVERWRITE DIRECTORY 'by-WRITER/csv' USING csv OPTIONS (header true) SELECT * FROM plain;
INSERT OVERWRITE DIRECTORY 'by-WRITER/packed' USING csv OPTIONS (compression 'gzip') SELECT id, note FROM plain;

INSERT OVERWRITE DIRECTORY 'by-WRITER/rare' USING parquet OPTIONS (compression 'zstd')
SELECT 300S AS small, 1234567890.12BD AS medium, double('NaN') AS nan, float('-Infinity') AS least, CAST('ab' AS VARCHAR(3)) AS bounded,
  'Ab' COLLATE UTF8_LCASE AS collated, DATE '1500-03-01' AS early, TIMESTAMP '1950-01-01 00:00:00.000001' AS exact,
  INTERVAL '1-2' YEAR TO MONTH AS months, INTERVAL '-1.000001' SECOND AS seconds, parse_json('{"a": [1, "x", null]}') AS loose,
  array(named_struct('m', map(1, INTERVAL '3' DAY), 'at', TIMESTAMP_NTZ '2024-01-01 01:02:03')) AS deep, array(array(1.5BD), array()) AS lists;

CREATE TABLE by_WRITER USING parquet PARTITIONED BY (tiny, big, wide, price, folder, flag, day, instant, clock) LOCATION 'WORK_DIR/by-WRITER/partitioned'
AS SELECT *, if(id = 1, '../a=b%20: #?', NULL) AS folder FROM nested;
