SELECT title, rank() OVER (PARTITION BY genre ORDER BY pages DESC) FROM book;

SELECT sum(fee) OVER w, lag(day) OVER (ORDER BY book_id) FROM loan
WINDOW w AS (PARTITION BY reader_id ORDER BY day ROWS 2 PRECEDING);

SELECT title FROM book QUALIFY row_number() OVER (PARTITION BY genre ORDER BY pages) <= 2;

SELECT genre, sum(pages) / sum(sum(pages)) OVER () FROM book GROUP BY genre;

SELECT * FROM (SELECT branch, count(*) OVER (PARTITION BY branch ORDER BY minutes RANGE 5 PRECEDING) AS n FROM visit)
WHERE branch = 0 AND n > 3;
