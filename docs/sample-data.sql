-- The tables and files that the manual's examples use. Run it once, in an empty folder: %run path/to/sample-data.sql
CREATE TABLE users USING parquet AS SELECT int(id) AS user_id, if(id % 2 = 0, 'NZ', 'PE') AS country FROM range(4);

CREATE TABLE orders USING parquet AS
SELECT 'shop ' || id % 3 AS shop, int(id % 4) AS user_id, id * 25D AS amount, DATE '2025-01-01' + int(id) AS day FROM range(40);

%export orders.csv orders;
%export july.csv orders;

%export incoming/clicks.jsonl SELECT timestamp(day) AS ts, user_id, '/' AS url FROM orders
