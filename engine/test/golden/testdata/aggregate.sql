SELECT count(*), max(day) FROM loan;

SELECT genre, avg(pages) FROM book GROUP BY ALL HAVING count(*) > 10 ORDER BY 2 DESC;

SELECT reader_id, count(DISTINCT book_id), sum(fee) FILTER (WHERE day > '2025-06-01') FROM loan GROUP BY 1;

SELECT branch, reader_id, sum(minutes), grouping(branch) FROM visit GROUP BY ROLLUP (branch, reader_id);

SELECT name, sum(fee) FROM loan JOIN reader USING (reader_id) GROUP BY name;

SELECT DISTINCT genre FROM book;

SELECT * FROM visit PIVOT (sum(minutes) FOR branch IN (0 AS north, 1 AS south));

FROM book |> WHERE pages < 60 |> AGGREGATE collect_list(title) AS titles GROUP BY genre;
