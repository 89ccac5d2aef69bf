CREATE TABLE book USING parquet AS
SELECT int(id) AS book_id, 'title ' || id AS title, 'genre ' || id % 8 AS genre, int(50 + id % 400) AS pages,
  array('tag ' || id % 3, 'tag ' || id % 5) AS tags
FROM range(2000);

CREATE TABLE reader USING parquet AS
SELECT int(id) AS reader_id, 'reader ' || id AS name, named_struct('town', 'town ' || id % 9, 'zip', id % 50) AS home
FROM range(300);

CREATE TABLE loan USING parquet AS
SELECT int(id % 2000) AS book_id, int(id % 300) AS reader_id, DATE '2025-01-01' + int(id % 365) AS day,
  CAST(nullif(id % 7, 0) / 2 AS DECIMAL(6, 2)) AS fee
FROM range(40000);

CREATE TABLE visit USING parquet PARTITIONED BY (branch) AS
SELECT int(id % 300) AS reader_id, int(id % 90) AS minutes, int(id % 3) AS branch FROM range(900);

CREATE VIEW long_book AS SELECT book_id, title FROM book WHERE pages > 400;
