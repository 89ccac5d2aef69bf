# Spark's answers about the tables in lake.zip.
# A case marked hadoop needs what Spark cannot put in SeaweedFS's catalog. One marked located shows where a table lies.
#
# Types, in the first format, with gzipped metadata.
query
SELECT * FROM kinds
----
1	true	5000000000	1.5	-2.5	-12.34	123456789012345678901234.50000	1500-03-01	1969-12-31 23:59:59.5	2024-02-29 12:00:00	a name that is longer than sixteen letters	A	["a",null]	{"s":1}	{"x":1,"y":"one"}
2	false	-1	NaN	NaN	0.00	-1.00000	2024-01-01	2024-01-01 00:00:00	1000-01-01 00:00:00	żółw	BC	[]	{}	{"x":null,"y":"two"}
3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

query ordered
DESCRIBE kinds
----
id                  	int                 	the key             
flag                	boolean             	                    
big                 	bigint              	                    
f                   	float               	                    
d                   	double              	                    
price               	decimal(9,2)        	                    
wide                	decimal(30,5)       	                    
day                 	date                	                    
at                  	timestamp           	                    
local               	timestamp_ntz       	                    
name                	string              	                    
raw                 	binary              	                    
tags                	array<string>       	                    
sizes               	map<string,int>     	                    
odd name            	struct<x:int,y:string>	                    

# Iceberg skips this file, since its bounds leave out NaN.
query ours
SELECT id FROM kinds WHERE d > 0 AND f > 100
----
2

query
SELECT id FROM kinds WHERE name > 'a name that is longer than sixteen' AND day < DATE'1582-01-01' AND price = -12.34
----
1

query
SELECT id FROM kinds WHERE `odd name`.x IS NULL
----
3
2

# Hidden partitions, of three specs.
query
SELECT * FROM events
----
1	1969-12-31 23:00:00	Oslo	1.50
2	2024-03-01 00:00:00	Rome	-0.25
3	2024-03-01 23:59:59.999999	Riga	10.00
4	NULL	NULL	NULL
6	2024-05-01 00:00:00	Łódź	7.77
5	2024-04-30 10:00:00	Rome	-0.25

query ordered
DESCRIBE events
----
id                  	bigint              	                    
at                  	timestamp           	                    
city                	string              	                    
amount              	decimal(6,2)        	                    
                    	                    	                    
# Partitioning      	                    	                    
Part 0              	months(at)          	                    
Part 1              	truncate(2, city)   	                    
Part 2              	truncate(100, amount)	                    

query
SELECT id FROM events WHERE at < TIMESTAMP'1970-01-01 00:00:00Z' OR at IS NULL
----
1
4

query
SELECT id FROM events WHERE at > TIMESTAMP'2024-03-01 23:59:59.999998Z' AND at < TIMESTAMP'2024-05-01 00:00:00Z'
----
5
3

query
SELECT id FROM events WHERE id IN (1, 3, 6)
----
6
1
3

query
SELECT id FROM events WHERE city LIKE 'Ł%' OR city = 'Rome'
----
6
5
2

query
SELECT id FROM events WHERE amount BETWEEN -0.5 AND 1.5
----
1
2
5

query
SELECT e.city, k.name FROM events e JOIN kinds k ON e.id = k.id
----
Oslo	a name that is longer than sixteen letters
Rome	żółw
Riga	NULL

query
SELECT id, city FROM events ORDER BY amount DESC LIMIT 2
----
3	Riga
6	Łódź

# Columns that were dropped, added again, renamed, swapped and promoted.
query
SELECT * FROM evolved
----
5000000000	0.1	100000.00	c2	a2	8	{"town":"Rome","zip":"I-00"}	[{"sku":"bolt","n":3,"note":"new"}]	{}	9
1	0.5	999.99	a1	b1	7	{"town":"Oslo","zip":null}	[{"sku":"nut","n":2,"note":null}]	{"k":{"count":1}}	NULL

query ordered
DESCRIBE evolved
----
id                  	bigint              	                    
ratio               	double              	                    
price               	decimal(25,2)       	                    
c                   	string              	                    
a                   	string              	                    
region              	bigint              	                    
place               	struct<town:string,zip:string>	                    
items               	array<struct<sku:string,n:bigint,note:string>>	                    
notes               	map<string,struct<count:int>>	                    
gone                	int                 	                    
# Partition Information	                    	                    
# col_name          	data_type           	comment             
region              	bigint              	                    

query
SELECT place.zip, items.note, notes.k.count FROM evolved WHERE id = 1 AND ratio = 0.5 AND price < 1000 AND region = 7
----
NULL	[null]	1

query
SELECT * FROM evolved VERSION AS OF 'first'
----
1	old	0.5	999.99	a1	b1	7	{"city":"Oslo","zip":150}	[{"sku":"nut","n":2}]	{"k":{"n":1}}

query
SELECT * FROM shop.evolved.tag_first
----
1	old	0.5	999.99	a1	b1	7	{"city":"Oslo","zip":150}	[{"sku":"nut","n":2}]	{"k":{"n":1}}

query
SELECT id, c, gone FROM evolved VERSION AS OF 'side'
----
1	a1	NULL

query
SELECT id, c, gone FROM shop.evolved.branch_side
----
1	a1	NULL

# Position deletes, some of which deletion vectors have replaced.
query
SELECT odd, count(*), sum(id), min(id), max(id) FROM positions GROUP BY odd
----
1	2003	3606003	-6005	6007
0	2003	6018014	2	6008

query
SELECT count(*), sum(id) FROM positions VERSION AS OF 'second_version'
----
4006	12036027

query
SELECT id FROM positions WHERE id >= 5995
----
5996
5998
5999
6002
6004
6008
6001
6007

query ordered
SELECT * FROM positions ORDER BY id DESC LIMIT 3
----
6008	0
6007	1
6004	0

# Equality deletes: of a partition and of all, on NULL, on a field, and on columns that have changed since.
query
SELECT * FROM upserts
----
0	a	{"zip":100}	left
4	a	{"zip":104}	left
7	NULL	{"zip":107}	left
0	a	{"zip":100}	right
1	b	{"zip":101}	right
2	c	{"zip":102}	right
4	a	{"zip":104}	right
7	NULL	{"zip":107}	right
1	again	NULL	left

# Spark counts 5 here, though it has just shown 4.
query ours
SELECT count(*) FROM upserts WHERE side = 'left'
----
4

# Defaults.
query
SELECT * FROM defaults
----
3	{"city":"Rome","country":null}	[{"sku":"bolt","n":null}]	NULL	NULL	NULL	NULL
1	{"city":"Oslo","country":"NO"}	[{"sku":"nut","n":1},null]	new	2020-02-29	2020-02-29 01:02:03.000004	-1.50
2	NULL	NULL	new	2020-02-29	2020-02-29 01:02:03.000004	-1.50

query
SELECT id, place.country, items.n FROM defaults
----
1	NO	[1,null]
2	NULL	NULL
3	NULL	[null]

query
SELECT id FROM defaults WHERE state = 'new' AND fee < 0
----
1
2

query
SELECT id FROM defaults WHERE place.country = 'NO'
----
1

# UUID, fixed and unknown.
query
SELECT *, typeof(nothing) FROM foreign
----
1	f79c3e09-677c-4bbd-a479-3f349cb785e7	AB	NULL	void
3	NULL	NULL	NULL	void
2	00000000-0000-4000-8000-000000000002	CD	NULL	void

query
SELECT id FROM foreign WHERE key = 'f79c3e09-677c-4bbd-a479-3f349cb785e7'
----
1

query
SELECT * FROM empty
----

# Imported files.
query hadoop
SELECT * FROM imported
----
0	{"town":"c0"}	2024-01-01
2	{"town":"c2"}	2024-01-01
1	{"town":"c1"}	2024-01-02
3	{"town":"c3"}	2024-01-02

query hadoop
SELECT number FROM imported WHERE day = DATE'2024-01-02'
----
1
3

# Branches, tags and a rollback.
query
SELECT * FROM story
----
1	one
4	four

query
SELECT * FROM story VERSION AS OF 'V1.0'
----
1	one

query
SELECT branch_draft.id FROM lake.shop.story.branch_draft
----
2
9
1

query
SELECT * FROM story WITH (branch = 'draft')
----
2	two
9	nine
1	one

query
SELECT * FROM story TIMESTAMP AS OF '2200-01-01'
----
4	four
1	one

# Metadata tables.
query
SELECT * FROM shop.story.snapshots
----
2026-12-31 21:45:47.176	5196004863075447400	NULL	append	s3a://data/lake/shop/story/metadata/snap-5196004863075447400-1-fb02c5b2-c1ff-4e58-8750-b3ce1df855d5.avro	{"added-data-files":"1","added-files-size":"626","added-records":"1","app-id":"local-1798753532028","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"0","manifests-replaced":"0","spark.app.id":"local-1798753532028","total-data-files":"1","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"626","total-position-deletes":"0","total-records":"1"}
2026-12-31 21:45:47.322	8133056954957431165	5196004863075447400	append	s3a://data/lake/shop/story/metadata/snap-8133056954957431165-1-e5c10d3f-ad5f-4221-87e6-9cabbe07efa0.avro	{"added-data-files":"1","added-files-size":"626","added-records":"1","app-id":"local-1798753532028","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"1","manifests-replaced":"0","spark.app.id":"local-1798753532028","total-data-files":"2","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"1252","total-position-deletes":"0","total-records":"2"}
2026-12-31 21:45:47.505	5996588047323195728	8133056954957431165	append	s3a://data/lake/shop/story/metadata/snap-5996588047323195728-1-452e7676-a7df-4dec-8877-f5907edb512a.avro	{"added-data-files":"1","added-files-size":"633","added-records":"1","app-id":"local-1798753532028","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"2","manifests-replaced":"0","spark.app.id":"local-1798753532028","total-data-files":"3","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"1885","total-position-deletes":"0","total-records":"3"}
2026-12-31 21:45:47.739	9087540406150439889	8133056954957431165	overwrite	s3a://data/lake/shop/story/metadata/snap-9087540406150439889-1-d80538a1-2959-46c2-81c7-7358f91647f0.avro	{"added-data-files":"1","added-files-size":"640","added-records":"1","app-id":"local-1798753532028","app-name":"write.py","changed-partition-count":"1","deleted-data-files":"2","deleted-records":"2","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"3","manifests-kept":"0","manifests-replaced":"2","removed-files-size":"1252","spark.app.id":"local-1798753532028","total-data-files":"1","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"640","total-position-deletes":"0","total-records":"1"}
2026-12-31 21:45:48	4741388481245890910	5196004863075447400	append	s3a://data/lake/shop/story/metadata/snap-4741388481245890910-1-0160f133-639a-418f-9b52-3a0254aef032.avro	{"added-data-files":"1","added-files-size":"633","added-records":"1","app-id":"local-1798753532028","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"1","manifests-replaced":"0","spark.app.id":"local-1798753532028","total-data-files":"2","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"1259","total-position-deletes":"0","total-records":"2"}

query
SELECT * FROM shop.story.history
----
2026-12-31 21:45:47.176	5196004863075447400	NULL	true
2026-12-31 21:45:47.322	8133056954957431165	5196004863075447400	false
2026-12-31 21:45:47.739	9087540406150439889	8133056954957431165	false
2026-12-31 21:45:47.843	5196004863075447400	NULL	true
2026-12-31 21:45:48	4741388481245890910	5196004863075447400	true

query
SELECT * FROM shop.story.refs
----
main	BRANCH	4741388481245890910	NULL	NULL	NULL
V1.0	TAG	5196004863075447400	NULL	NULL	NULL
draft	BRANCH	5996588047323195728	NULL	NULL	NULL

query located
SELECT * FROM shop.story.metadata_log_entries
----
2026-12-31 21:45:47.048	s3a://data/lake/shop/story/metadata/v1.metadata.json	NULL	NULL	NULL
2026-12-31 21:45:47.176	s3a://data/lake/shop/story/metadata/v2.metadata.json	5196004863075447400	0	1
2026-12-31 21:45:47.204	s3a://data/lake/shop/story/metadata/v3.metadata.json	5196004863075447400	0	1
2026-12-31 21:45:47.323	s3a://data/lake/shop/story/metadata/v4.metadata.json	8133056954957431165	0	2
2026-12-31 21:45:47.368	s3a://data/lake/shop/story/metadata/v5.metadata.json	8133056954957431165	0	2
2026-12-31 21:45:47.505	s3a://data/lake/shop/story/metadata/v6.metadata.json	8133056954957431165	0	2
2026-12-31 21:45:47.739	s3a://data/lake/shop/story/metadata/v7.metadata.json	9087540406150439889	0	4
2026-12-31 21:45:47.843	s3a://data/lake/shop/story/metadata/v8.metadata.json	5196004863075447400	0	1
2026-12-31 21:45:48	s3a://data/lake/shop/story/metadata/v9.metadata.json	4741388481245890910	0	5

query
SELECT * FROM shop.events.manifests
----
0	s3a://data/lake/shop/events/metadata/22b739e1-8568-44e1-8f5d-43c666cd4ae0-m0.avro	7979	4	2812359960374636412	2	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"2024-04","upper_bound":"2024-05"},{"contains_null":false,"contains_nan":false,"lower_bound":"Ro","upper_bound":"Łó"},{"contains_null":false,"contains_nan":false,"lower_bound":"-1.00","upper_bound":"7.00"}]
0	s3a://data/lake/shop/events/metadata/d3a74ddf-2cf2-435f-b163-caf2d0a3435f-m0.avro	7632	0	7252684864130288749	4	0	0	0	0	0	[{"contains_null":true,"contains_nan":false,"lower_bound":"1969-12-31","upper_bound":"2024-03-01"},{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]

query
SELECT * FROM shop.positions.manifests
----
0	s3a://data/lake/shop/positions/metadata/380f5da0-3aa1-4bc8-a321-1a137c1e74ee-m0.avro	8051	0	2572682542514059364	1	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"1","upper_bound":"1"}]
0	s3a://data/lake/shop/positions/metadata/d572e4ad-69dc-4450-8b8f-4cd40cfe5458-m0.avro	7241	0	7054421779509916703	2	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]
0	s3a://data/lake/shop/positions/metadata/f87a799a-6d92-490c-af0a-a3c017c55662-m0.avro	7251	0	5112041782019765814	2	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]
1	s3a://data/lake/shop/positions/metadata/380f5da0-3aa1-4bc8-a321-1a137c1e74ee-m1.avro	8097	0	2572682542514059364	0	0	0	2	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"1","upper_bound":"1"}]
1	s3a://data/lake/shop/positions/metadata/c712b400-cc88-4829-87a5-5999c49eead2-m0.avro	7228	0	6088257117525362577	0	0	0	2	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]

query
SELECT * FROM shop.events.partitions
----
{"at_day":2024-03-01,"id_bucket":1,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1196	0	0	0	0	2026-12-31 21:45:42.321	7252684864130288749
{"at_day":1969-12-31,"id_bucket":0,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1196	0	0	0	0	2026-12-31 21:45:42.321	7252684864130288749
{"at_day":null,"id_bucket":null,"at_month":652,"city_trunc_2":"Łó","amount_trunc_100":7.00}	4	1	1	1193	0	0	0	0	2026-12-31 21:45:43.183	2812359960374636412
{"at_day":null,"id_bucket":0,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1056	0	0	0	0	2026-12-31 21:45:42.321	7252684864130288749
{"at_day":null,"id_bucket":null,"at_month":651,"city_trunc_2":"Ro","amount_trunc_100":-1.00}	4	1	1	1172	0	0	0	0	2026-12-31 21:45:43.183	2812359960374636412
{"at_day":2024-03-01,"id_bucket":0,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1196	0	0	0	0	2026-12-31 21:45:42.321	7252684864130288749

query
SELECT * FROM shop.upserts.partitions
----
{"side":"right"}	0	8	1	1334	0	0	0	0	2026-12-31 21:45:50.196	2129740028349385103
{"side":"left"}	0	9	2	2501	0	0	2	1	2026-12-31 21:45:50.465	3182497940230032936
{"side":null}	1	0	0	0	0	0	4	2	2026-12-31 21:45:50.766	39215048917792641

query
SELECT * FROM shop.story.partitions
----
2	2	1259	0	0	0	0	2026-12-31 21:45:48	4741388481245890910

query
SELECT * EXCEPT (lower_bounds, upper_bounds) FROM shop.story.files
----
0	s3a://data/lake/shop/story/data/00000-22-c291a261-de4d-4b7e-b088-e3bb2b0d7c58-0-00001.parquet	PARQUET	0	1	633	{1:39,2:43}	{1:1,2:1}	{1:0,2:0}	{}	NULL	[4]	NULL	0	NULL	NULL	NULL	NULL	{"id":{"column_size":39,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":4,"upper_bound":4},"word":{"column_size":43,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":"four","upper_bound":"four"}}
0	s3a://data/lake/shop/story/data/00000-18-377361e8-704d-4a67-bf94-da2049cf0a95-0-00001.parquet	PARQUET	0	1	626	{1:39,2:42}	{1:1,2:1}	{1:0,2:0}	{}	NULL	[4]	NULL	0	NULL	NULL	NULL	NULL	{"id":{"column_size":39,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":1,"upper_bound":1},"word":{"column_size":42,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":"one","upper_bound":"one"}}

query
SELECT content, partition, record_count, first_row_id, content_offset, referenced_data_file FROM shop.positions.files
----
0	{"odd":1}	401	0	NULL	NULL
0	{"odd":0}	5	401	NULL	NULL
0	{"odd":1}	5	406	NULL	NULL
0	{"odd":0}	3000	411	NULL	NULL
0	{"odd":1}	3000	3411	NULL	NULL
1	{"odd":1}	1400	NULL	4	s3a://data/lake/shop/positions/data/odd=1/00000-11-f738fada-98cd-4092-8311-fcadd4727a55-0-00002.parquet
1	{"odd":1}	3	NULL	2844	s3a://data/lake/shop/positions/data/odd=1/00000-13-ff525cb9-1691-4a4a-b428-7a00d99d2e24-0-00002.parquet
1	{"odd":0}	1002	NULL	NULL	NULL
1	{"odd":1}	1002	NULL	NULL	NULL

query
SELECT equality_ids, hex(lower_bounds[1]) FROM shop.upserts.delete_files
----
[5]	NULL
[1,2]	03000000
[1]	01000000

query
SELECT readable_metrics.id, readable_metrics.price, readable_metrics.`place.town` FROM shop.evolved.data_files
----
{"column_size":43,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":5000000000,"upper_bound":5000000000}	{"column_size":46,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":100000.00,"upper_bound":100000.00}	{"column_size":43,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":"Rome","upper_bound":"Rome"}
{"column_size":39,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":1,"upper_bound":1}	{"column_size":39,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":999.99,"upper_bound":999.99}	{"column_size":43,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":"Oslo","upper_bound":"Oslo"}

query
SELECT count(*) FROM shop.story.files VERSION AS OF 'draft'
----
3

query
SELECT typeof(struct(*)) FROM shop.events.files LIMIT 1
----
struct<content:int,file_path:string,file_format:string,spec_id:int,partition:struct<at_day:date,id_bucket:int,at_month:int,city_trunc_2:string,amount_trunc_100:decimal(6,2)>,record_count:bigint,file_size_in_bytes:bigint,column_sizes:map<int,bigint>,value_counts:map<int,bigint>,null_value_counts:map<int,bigint>,nan_value_counts:map<int,bigint>,lower_bounds:map<int,binary>,upper_bounds:map<int,binary>,key_metadata:binary,split_offsets:array<bigint>,equality_ids:array<int>,sort_order_id:int,first_row_id:bigint,referenced_data_file:string,content_offset:bigint,content_size_in_bytes:bigint,readable_metrics:struct<amount:struct<column_size:bigint,value_count:bigint,null_value_count:bigint,nan_value_count:bigint,lower_bound:decimal(6,2),upper_bound:decimal(6,2)>,at:struct<column_size:bigint,value_count:bigint,null_value_count:bigint,nan_value_count:bigint,lower_bound:timestamp,upper_bound:timestamp>,city:struct<column_size:bigint,value_count:bigint,null_value_count:bigint,nan_value_count:bigint,lower_bound:string,upper_bound:string>,id:struct<column_size:bigint,value_count:bigint,null_value_count:bigint,nan_value_count:bigint,lower_bound:bigint,upper_bound:bigint>>>

query
SELECT count(*) FROM shop.empty.files
----
0

# Names.
query ordered
SHOW TBLPROPERTIES events
----
current-snapshot-id	2812359960374636412
format	iceberg/parquet
format-version	2
write.metadata.metrics.default	none
write.parquet.compression-codec	zstd

query ordered located
SHOW CREATE TABLE events
----
CREATE TABLE lake.shop.events (
  id BIGINT,
  at TIMESTAMP,
  city STRING,
  amount DECIMAL(6,2))
USING iceberg
PARTITIONED BY (months(at), truncate(2, city), truncate(100, amount))
LOCATION 's3a://data/lake/shop/events'
TBLPROPERTIES (
  'current-snapshot-id' = '2812359960374636412',
  'format' = 'iceberg/parquet',
  'format-version' = '2',
  'write.metadata.metrics.default' = 'none',
  'write.parquet.compression-codec' = 'zstd')

query
SHOW NAMESPACES
----
shop

query hadoop
SHOW TABLES
----
mixed
positions
kinds
upserts
story
empty
foreign
defaults
evolved
imported
events

query hadoop
SHOW NAMESPACES IN shop
----
shop.Eu

query hadoop
SHOW TABLES IN shop.Eu
----
Orders

query hadoop
SELECT Orders.Id, v FROM shop.Eu.Orders
----
1	{"a":[1,2.5]}

query
SELECT * FROM shop.nothing
----
error TABLE_OR_VIEW_NOT_FOUND

query
SELECT * FROM shop.story.nothing
----
error TABLE_OR_VIEW_NOT_FOUND

query
SHOW PARTITIONS evolved
----
error INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED
