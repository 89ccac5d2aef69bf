exec
CREATE TABLE as_parquet (id INT, tags ARRAY<STRING>) PARTITIONED BY (day STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe' WITH SERDEPROPERTIES ('serialization.format' = '1')
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat'
TBLPROPERTIES ('classification' = 'crawled')

exec
INSERT INTO as_parquet PARTITION (day = 'mon') VALUES (1, array('a', 'b'))

query
SELECT * FROM as_parquet
----
1	["a","b"]	mon

exec
CREATE TABLE as_orc (id INT, tags ARRAY<STRING>) PARTITIONED BY (day STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.orc.OrcSerde' WITH SERDEPROPERTIES ('serialization.format' = '1')
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.orc.OrcInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat'
TBLPROPERTIES ('classification' = 'crawled')

exec
INSERT INTO as_orc PARTITION (day = 'mon') VALUES (1, array('a', 'b'))

query
SELECT * FROM as_orc
----
1	["a","b"]	mon

exec
CREATE TABLE as_avro (id INT, tags ARRAY<STRING>) PARTITIONED BY (day STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.avro.AvroSerDe' WITH SERDEPROPERTIES ('serialization.format' = '1')
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat'
TBLPROPERTIES ('classification' = 'crawled')

exec
INSERT INTO as_avro PARTITION (day = 'mon') VALUES (1, array('a', 'b'))

query
SELECT * FROM as_avro
----
1	["a","b"]	mon

exec
CREATE TABLE as_text (id INT, tags ARRAY<STRING>) PARTITIONED BY (day STRING)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('serialization.format' = '1')
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
TBLPROPERTIES ('classification' = 'crawled')

exec
INSERT INTO as_text PARTITION (day = 'mon') VALUES (1, array('a', 'b'))

query
SELECT * FROM as_text
----
1	["a","b"]	mon

# OpenCSVSerde reads only strings, and has its own ways with quotes.
exec
CREATE EXTERNAL TABLE quoted (a INT, b STRING, c STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' LOCATION '$d/csv'

query
SELECT typeof(a), a, '[' || b || ']', '[' || c || ']' FROM quoted
----
string	1	[plain]	[x]
string	2	[a,b]	[say "hi"]
string	3	[back"slash]	[c:\dirn]
string	4	[]	[]
string	5	[ pad ]	[q]
string	6	[ab"cd"ef]	[x"y]
string	7	NULL	NULL
string	8	[a]	[b]
string	9	[un]	[esc]
string	10	[N]	[NULL]
string	11	NULL	NULL
string	12	[a"b]	["x"]
string	NULL	NULL	NULL
string	13	[x]	[a,b" ]

exec
CREATE EXTERNAL TABLE semicolons (a STRING, b STRING, c STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
WITH SERDEPROPERTIES ('separatorChar' = '\;', 'quoteChar' = "'", 'escapeChar' = '#') STORED AS TEXTFILE LOCATION '$d/semi'

query
SELECT * FROM semicolons
----
a;b	it's	NULL

exec
CREATE EXTERNAL TABLE logged (a INT, b STRING, c DOUBLE, d BOOLEAN, e DATE) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES ('input.regex' = '( ?\\S+) (\\S+) (\\S+) (\\S+) (.*)') LOCATION '$d/log'

query
SELECT * FROM logged
----
1	a	2.5	true	2024-01-02
NULL	b	NULL	false	2024-01-02
NULL	NULL	NULL	NULL	NULL
NULL	c	1000.0	true	NULL
8	\N	1.5	false	NULL

# Hive reads fewer spellings than CAST does, and cuts the fraction off a whole number.
exec
CREATE EXTERNAL TABLE spelled (s STRING, i INT, b BOOLEAN, d DATE, t TIMESTAMP, f DOUBLE, x DECIMAL(5, 2), y TINYINT)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '$d/lazy'

query
SELECT '[' || s || ']', i, b, d, t, f, x, y FROM spelled
----
[1]	1	NULL	NULL	NULL	1.0	1.00	1
[1.9]	1	NULL	NULL	NULL	1.9	1.90	1
[ 1]	NULL	NULL	NULL	NULL	1.0	NULL	NULL
[1 ]	NULL	NULL	NULL	NULL	1.0	NULL	NULL
[+1]	1	NULL	NULL	NULL	1.0	1.00	1
[1e2]	NULL	NULL	NULL	NULL	100.0	100.00	NULL
[]	NULL	NULL	NULL	NULL	NULL	NULL	NULL
[true]	NULL	true	NULL	NULL	NULL	NULL	NULL
[TRUE]	NULL	true	NULL	NULL	NULL	NULL	NULL
[t]	NULL	NULL	NULL	NULL	NULL	NULL	NULL
[yes]	NULL	NULL	NULL	NULL	NULL	NULL	NULL
[0]	0	NULL	NULL	NULL	0.0	0.00	0
[2024-01-02]	NULL	NULL	2024-01-02	NULL	NULL	NULL	NULL
[2024-1-2]	NULL	NULL	2024-01-02	NULL	NULL	NULL	NULL
[2024-01-02 03:04:05]	NULL	NULL	NULL	2024-01-02 03:04:05	NULL	NULL	NULL
[2024-01-02T03:04:05]	NULL	NULL	NULL	NULL	NULL	NULL	NULL
[2024-01-02 03:04:05.123456789]	NULL	NULL	NULL	2024-01-02 03:04:05.123456	NULL	NULL	NULL
[2024-01-02T03:04:05Z]	NULL	NULL	NULL	NULL	NULL	NULL	NULL
[2024]	2024	NULL	NULL	NULL	2024.0	NULL	NULL
[NaN]	NULL	NULL	NULL	NULL	NaN	NULL	NULL
[inf]	NULL	NULL	NULL	NULL	NULL	NULL	NULL
[Infinity]	NULL	NULL	NULL	NULL	Infinity	NULL	NULL
[1d]	NULL	NULL	NULL	NULL	1.0	NULL	NULL
[300]	300	NULL	NULL	NULL	300.0	300.00	NULL
[.5]	0	NULL	NULL	NULL	0.5	0.50	0
[1.]	1	NULL	NULL	NULL	1.0	1.00	1
[NULL]	NULL	NULL	NULL	NULL	NULL	NULL	NULL

exec
CREATE EXTERNAL TABLE rest (a STRING, b MAP<STRING, STRING>, c STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('serialization.format' = '9', 'colelction.delim' = '\;', 'mapkey.delim' = ':',
  'serialization.last.column.takes.rest' = 'true', 'escape.delim' = '\\')
LOCATION '$d/rest' TBLPROPERTIES ('serialization.null.format' = 'NA')

query
SELECT replace(a, '\n', '/'), b, c FROM rest
----
a	{"b":null}	c	d
x/y	{"p":"q","r":null}	NULL

exec
CREATE EXTERNAL TABLE stamps (t TIMESTAMP) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('timestamp.formats' = "millis,yyyy-MM-dd'T'HH:mm:ss") LOCATION '$d/stamps'

query
SELECT * FROM stamps
----
2017-07-14 02:40:00.123
2024-03-04 05:06:07
2024-03-04 05:06:08
NULL

exec
CREATE EXTERNAL TABLE latin (s STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('serialization.encoding' = 'ISO-8859-1') LOCATION '$d/latin'

query
SELECT * FROM latin
----
café

exec
CREATE TABLE loaded (n INT) PARTITIONED BY (p INT) STORED AS TEXTFILE

exec
LOAD DATA LOCAL INPATH '$d/four.txt' INTO TABLE loaded PARTITION (p = 1)

exec
LOAD DATA LOCAL INPATH '$d/f*' INTO TABLE loaded PARTITION (p = 1)

exec
LOAD DATA LOCAL INPATH '$d/four.txt' INTO TABLE loaded PARTITION (p = 2)

exec
LOAD DATA INPATH '$d/five.txt.gz' OVERWRITE INTO TABLE loaded PARTITION (p = 2)

query
SELECT * FROM loaded
----
4	1
4	1
5	1
5	2

# Without LOCAL, the file was moved.
query
LOAD DATA INPATH '$d/five.txt.gz' INTO TABLE loaded PARTITION (p = 2)
----
error LOAD_DATA_PATH_NOT_EXISTS

query
LOAD DATA LOCAL INPATH '$d/four.txt' INTO TABLE loaded
----
error _LEGACY_ERROR_TEMP_1262

query
LOAD DATA LOCAL INPATH '$d/four.txt' INTO TABLE loaded PARTITION (q = 1)
----
error PARTITIONS_NOT_FOUND

exec
CREATE TABLE of_spark (n INT) USING csv

query
LOAD DATA LOCAL INPATH '$d/four.txt' INTO TABLE of_spark
----
error _LEGACY_ERROR_TEMP_1261

query
SHOW CREATE TABLE of_spark AS SERDE
----
error UNSUPPORTED_SHOW_CREATE_TABLE.ON_DATA_SOURCE_TABLE_WITH_AS_SERDE

query
CREATE TABLE twice (n INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' STORED AS PARQUET
----
error _LEGACY_ERROR_TEMP_0035
