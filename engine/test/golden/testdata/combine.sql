WITH thin AS (SELECT * FROM book WHERE pages < 60) SELECT title FROM thin WHERE genre = 'genre 0';

WITH total AS (SELECT reader_id, sum(fee) AS fees FROM loan GROUP BY reader_id)
SELECT reader_id FROM total WHERE fees = (SELECT max(fees) FROM total);

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) FROM n;

SELECT * FROM (SELECT reader_id FROM reader UNION ALL SELECT minutes FROM visit UNION ALL SELECT 5L)
WHERE reader_id > 4;

SELECT reader_id FROM loan INTERSECT SELECT reader_id FROM visit;

SELECT reader_id FROM loan EXCEPT ALL SELECT reader_id FROM visit;

SELECT title, explode(tags) AS tag FROM book WHERE pages = 77;

SELECT tag, at FROM book LATERAL VIEW OUTER posexplode(tags) t AS at, tag WHERE book_id < 5 AND at = 0;

SELECT * FROM visit UNPIVOT (value FOR measure IN (minutes, branch));
