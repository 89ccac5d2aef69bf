# Spark's answers about the tables in lake.zip.
# A case marked hadoop needs what Spark cannot put in SeaweedFS's catalog. One marked located shows where a table lies.
#
# Types, in the first format, with gzipped metadata.
query
SELECT * FROM kinds
----
3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
1	true	5000000000	1.5	-2.5	-12.34	123456789012345678901234.50000	1500-03-01	1969-12-31 23:59:59.5	2024-02-29 12:00:00	a name that is longer than sixteen letters	A	["a",null]	{"s":1}	{"x":1,"y":"one"}
2	false	-1	NaN	NaN	0.00	-1.00000	2024-01-01	2024-01-01 00:00:00	1000-01-01 00:00:00	żółw	BC	[]	{}	{"x":null,"y":"two"}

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
6	2024-05-01 00:00:00	Łódź	7.77
5	2024-04-30 10:00:00	Rome	-0.25
1	1969-12-31 23:00:00	Oslo	1.50
2	2024-03-01 00:00:00	Rome	-0.25
3	2024-03-01 23:59:59.999999	Riga	10.00
4	NULL	NULL	NULL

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
2
6
5

query
SELECT id FROM events WHERE amount BETWEEN -0.5 AND 1.5
----
5
1
2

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
1	0.5	999.99	a1	b1	7	{"town":"Oslo","zip":null}	[{"sku":"nut","n":2,"note":null}]	{"k":{"count":1}}	NULL
5000000000	0.1	100000.00	c2	a2	8	{"town":"Rome","zip":"I-00"}	[{"sku":"bolt","n":3,"note":"new"}]	{}	9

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
1	again	NULL	left
0	a	{"zip":100}	left
4	a	{"zip":104}	left
7	NULL	{"zip":107}	left
0	a	{"zip":100}	right
1	b	{"zip":101}	right
2	c	{"zip":102}	right
4	a	{"zip":104}	right
7	NULL	{"zip":107}	right

# Spark counts 5 here, though it has just shown 4.
query ours
SELECT count(*) FROM upserts WHERE side = 'left'
----
4

# Defaults.
query
SELECT * FROM defaults
----
1	{"city":"Oslo","country":"NO"}	[{"sku":"nut","n":1},null]	new	2020-02-29	2020-02-29 01:02:03.000004	-1.50
2	NULL	NULL	new	2020-02-29	2020-02-29 01:02:03.000004	-1.50
3	{"city":"Rome","country":null}	[{"sku":"bolt","n":null}]	NULL	NULL	NULL	NULL

query
SELECT id, place.country, items.n FROM defaults
----
3	NULL	[null]
1	NO	[1,null]
2	NULL	NULL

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

# Files of three formats.
query
SELECT * FROM mixed
----
6	parquet	NULL
1	orc	{"town":"Oslo"}
3	orc	NULL
4	avro	{"town":"Rome"}

query
SELECT * FROM twins
----
1	true	1.5	-2.5	-12.34	123456789012345678901234.50000	1500-03-01	1970-01-01 00:00:00.5	2024-02-29 12:00:00	a name that is longer than sixteen letters	A	["a",null]	{"s":1}	{"z":1,"y":"one"}	orc	f79c3e09-677c-4bbd-a479-3f349cb785e7	{1:A}
2	false	NaN	NaN	0.00	-1.00000	2024-01-01	2024-01-01 00:00:00	1000-01-01 00:00:00	żółw	BC	[]	{}	{"z":null,"y":"two"}	orc	f79c3e09-677c-4bbd-a479-3f349cb785e7	{2:A}
1	true	1.5	-2.5	-12.34	123456789012345678901234.50000	1500-03-01	1969-12-31 23:59:59.5	2024-02-29 12:00:00	a name that is longer than sixteen letters	A	["a",null]	{"s":1}	{"z":1,"y":"one"}	avro	f79c3e09-677c-4bbd-a479-3f349cb785e7	{1:A}
2	false	NaN	NaN	0.00	-1.00000	2024-01-01	2024-01-01 00:00:00	1000-01-01 00:00:00	żółw	BC	[]	{}	{"z":null,"y":"two"}	avro	f79c3e09-677c-4bbd-a479-3f349cb785e7	{2:A}

query
SELECT id, form FROM twins WHERE local < TIMESTAMP_NTZ'2000-01-01 00:00:00' AND at >= TIMESTAMP'2024-01-01 00:00:00Z'
----
2	avro
2	orc

query
SELECT form, `odd name`.z, sizes.s FROM twins WHERE key = 'f79c3e09-677c-4bbd-a479-3f349cb785e7' AND day < DATE'1582-01-01'
----
orc	1	1
avro	1	1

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
1
2
9

query
SELECT * FROM story WITH (branch = 'draft')
----
1	one
2	two
9	nine

query
SELECT * FROM story TIMESTAMP AS OF '2200-01-01'
----
4	four
1	one

# Metadata tables.
query
SELECT * FROM shop.story.snapshots
----
2026-12-31 22:27:28.16	7284547473977070699	NULL	append	s3a://data/lake/shop/story/metadata/snap-7284547473977070699-1-6c22c6ff-5175-4c8a-a108-5aec0d38114c.avro	{"added-data-files":"1","added-files-size":"626","added-records":"1","app-id":"local-1798756023964","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"0","manifests-replaced":"0","spark.app.id":"local-1798756023964","total-data-files":"1","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"626","total-position-deletes":"0","total-records":"1"}
2026-12-31 22:27:28.479	4867073037922355845	7284547473977070699	append	s3a://data/lake/shop/story/metadata/snap-4867073037922355845-1-26f8f84a-6ad2-4f4c-832f-a1b106973038.avro	{"added-data-files":"1","added-files-size":"626","added-records":"1","app-id":"local-1798756023964","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"1","manifests-replaced":"0","spark.app.id":"local-1798756023964","total-data-files":"2","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"1252","total-position-deletes":"0","total-records":"2"}
2026-12-31 22:27:28.791	8239088523029731017	4867073037922355845	append	s3a://data/lake/shop/story/metadata/snap-8239088523029731017-1-f3c48f1a-de04-4f6b-8c7a-256b71e0bf75.avro	{"added-data-files":"1","added-files-size":"633","added-records":"1","app-id":"local-1798756023964","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"2","manifests-replaced":"0","spark.app.id":"local-1798756023964","total-data-files":"3","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"1885","total-position-deletes":"0","total-records":"3"}
2026-12-31 22:27:29.215	5466463612124344718	4867073037922355845	overwrite	s3a://data/lake/shop/story/metadata/snap-5466463612124344718-1-e134dde2-8dc8-4b74-8192-ebdb9f777699.avro	{"added-data-files":"1","added-files-size":"640","added-records":"1","app-id":"local-1798756023964","app-name":"write.py","changed-partition-count":"1","deleted-data-files":"2","deleted-records":"2","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"3","manifests-kept":"0","manifests-replaced":"2","removed-files-size":"1252","spark.app.id":"local-1798756023964","total-data-files":"1","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"640","total-position-deletes":"0","total-records":"1"}
2026-12-31 22:27:29.687	5715627168180779787	7284547473977070699	append	s3a://data/lake/shop/story/metadata/snap-5715627168180779787-1-8bc275bb-187c-4496-b4fe-08ce79e3ddff.avro	{"added-data-files":"1","added-files-size":"633","added-records":"1","app-id":"local-1798756023964","app-name":"write.py","changed-partition-count":"1","engine-name":"spark","engine-version":"4.1.2","iceberg-version":"Apache Iceberg 1.12.0 (commit 212aa894e919ff9fdf89160da4aadcbe6858ac01)","manifests-created":"1","manifests-kept":"1","manifests-replaced":"0","spark.app.id":"local-1798756023964","total-data-files":"2","total-delete-files":"0","total-equality-deletes":"0","total-files-size":"1259","total-position-deletes":"0","total-records":"2"}

query
SELECT * FROM shop.story.history
----
2026-12-31 22:27:28.16	7284547473977070699	NULL	true
2026-12-31 22:27:28.479	4867073037922355845	7284547473977070699	false
2026-12-31 22:27:29.215	5466463612124344718	4867073037922355845	false
2026-12-31 22:27:29.387	7284547473977070699	NULL	true
2026-12-31 22:27:29.687	5715627168180779787	7284547473977070699	true

query
SELECT * FROM shop.story.refs
----
main	BRANCH	5715627168180779787	NULL	NULL	NULL
V1.0	TAG	7284547473977070699	NULL	NULL	NULL
draft	BRANCH	8239088523029731017	NULL	NULL	NULL

query located
SELECT * FROM shop.story.metadata_log_entries
----
2026-12-31 22:27:27.882	s3a://data/lake/shop/story/metadata/v1.metadata.json	NULL	NULL	NULL
2026-12-31 22:27:28.16	s3a://data/lake/shop/story/metadata/v2.metadata.json	7284547473977070699	0	1
2026-12-31 22:27:28.254	s3a://data/lake/shop/story/metadata/v3.metadata.json	7284547473977070699	0	1
2026-12-31 22:27:28.48	s3a://data/lake/shop/story/metadata/v4.metadata.json	4867073037922355845	0	2
2026-12-31 22:27:28.569	s3a://data/lake/shop/story/metadata/v5.metadata.json	4867073037922355845	0	2
2026-12-31 22:27:28.791	s3a://data/lake/shop/story/metadata/v6.metadata.json	4867073037922355845	0	2
2026-12-31 22:27:29.215	s3a://data/lake/shop/story/metadata/v7.metadata.json	5466463612124344718	0	4
2026-12-31 22:27:29.387	s3a://data/lake/shop/story/metadata/v8.metadata.json	7284547473977070699	0	1
2026-12-31 22:27:29.687	s3a://data/lake/shop/story/metadata/v9.metadata.json	5715627168180779787	0	5

query
SELECT * FROM shop.events.manifests
----
0	s3a://data/lake/shop/events/metadata/bfb5c08e-709b-44d5-88a2-a5826aadb2ee-m0.avro	7983	4	6243641028620523180	2	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"2024-04","upper_bound":"2024-05"},{"contains_null":false,"contains_nan":false,"lower_bound":"Ro","upper_bound":"Łó"},{"contains_null":false,"contains_nan":false,"lower_bound":"-1.00","upper_bound":"7.00"}]
0	s3a://data/lake/shop/events/metadata/44104f9f-4bb8-431a-9b78-04160c204228-m0.avro	7631	0	2636755735579437963	4	0	0	0	0	0	[{"contains_null":true,"contains_nan":false,"lower_bound":"1969-12-31","upper_bound":"2024-03-01"},{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]

query
SELECT * FROM shop.positions.manifests
----
0	s3a://data/lake/shop/positions/metadata/54e84f97-e163-467d-9fb0-639f4efd63c5-m0.avro	8052	0	855410540359742654	1	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"1","upper_bound":"1"}]
0	s3a://data/lake/shop/positions/metadata/9905bf42-2eb2-44fb-a8be-0260d555af84-m0.avro	7239	0	7929440851551196657	2	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]
0	s3a://data/lake/shop/positions/metadata/82e8af8d-95a9-43d1-be09-7aaad8190dd9-m0.avro	7252	0	1503484071967657551	2	0	0	0	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]
1	s3a://data/lake/shop/positions/metadata/54e84f97-e163-467d-9fb0-639f4efd63c5-m1.avro	8098	0	855410540359742654	0	0	0	2	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"1","upper_bound":"1"}]
1	s3a://data/lake/shop/positions/metadata/eb00120d-b065-4e3d-93eb-f9045eb70806-m0.avro	7229	0	8517805476981890498	0	0	0	2	0	0	[{"contains_null":false,"contains_nan":false,"lower_bound":"0","upper_bound":"1"}]

query
SELECT * FROM shop.events.partitions
----
{"at_day":2024-03-01,"id_bucket":1,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1196	0	0	0	0	2026-12-31 22:27:17.82	2636755735579437963
{"at_day":1969-12-31,"id_bucket":0,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1196	0	0	0	0	2026-12-31 22:27:17.82	2636755735579437963
{"at_day":null,"id_bucket":null,"at_month":652,"city_trunc_2":"Łó","amount_trunc_100":7.00}	4	1	1	1193	0	0	0	0	2026-12-31 22:27:19.383	6243641028620523180
{"at_day":null,"id_bucket":0,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1056	0	0	0	0	2026-12-31 22:27:17.82	2636755735579437963
{"at_day":2024-03-01,"id_bucket":0,"at_month":null,"city_trunc_2":null,"amount_trunc_100":null}	0	1	1	1196	0	0	0	0	2026-12-31 22:27:17.82	2636755735579437963
{"at_day":null,"id_bucket":null,"at_month":651,"city_trunc_2":"Ro","amount_trunc_100":-1.00}	4	1	1	1172	0	0	0	0	2026-12-31 22:27:19.383	6243641028620523180

query
SELECT * FROM shop.upserts.partitions
----
{"side":"right"}	0	8	1	1334	0	0	0	0	2026-12-31 22:27:34.224	8288377657961323596
{"side":"left"}	0	9	2	2501	0	0	2	1	2026-12-31 22:27:34.824	6858371686497227881
{"side":null}	1	0	0	0	0	0	4	2	2026-12-31 22:27:35.296	3731880258014514338

query
SELECT * FROM shop.story.partitions
----
2	2	1259	0	0	0	0	2026-12-31 22:27:29.687	5715627168180779787

query
SELECT * EXCEPT (lower_bounds, upper_bounds) FROM shop.story.files
----
0	s3a://data/lake/shop/story/data/00000-22-80d2ba4a-655a-4804-88dd-9a96e4b92334-0-00001.parquet	PARQUET	0	1	633	{1:39,2:43}	{1:1,2:1}	{1:0,2:0}	{}	NULL	[4]	NULL	0	NULL	NULL	NULL	NULL	{"id":{"column_size":39,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":4,"upper_bound":4},"word":{"column_size":43,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":"four","upper_bound":"four"}}
0	s3a://data/lake/shop/story/data/00000-18-6ab7ba33-00cb-41e3-9ffb-bc171c236ff2-0-00001.parquet	PARQUET	0	1	626	{1:39,2:42}	{1:1,2:1}	{1:0,2:0}	{}	NULL	[4]	NULL	0	NULL	NULL	NULL	NULL	{"id":{"column_size":39,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":1,"upper_bound":1},"word":{"column_size":42,"value_count":1,"null_value_count":0,"nan_value_count":null,"lower_bound":"one","upper_bound":"one"}}

query
SELECT content, partition, record_count, first_row_id, content_offset, referenced_data_file FROM shop.positions.files
----
0	{"odd":1}	401	0	NULL	NULL
0	{"odd":0}	5	401	NULL	NULL
0	{"odd":1}	5	406	NULL	NULL
0	{"odd":0}	3000	411	NULL	NULL
0	{"odd":1}	3000	3411	NULL	NULL
1	{"odd":1}	3	NULL	4	s3a://data/lake/shop/positions/data/odd=1/00000-13-a0e8b4fb-be3a-4d1b-bf76-27cee156e6f8-0-00002.parquet
1	{"odd":1}	1400	NULL	50	s3a://data/lake/shop/positions/data/odd=1/00000-11-b4ffd5cf-f815-480c-9888-7afac6f8d4aa-0-00002.parquet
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
current-snapshot-id	6243641028620523180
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
  'current-snapshot-id' = '6243641028620523180',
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
twins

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
2	[true]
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
