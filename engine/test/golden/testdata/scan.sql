SELECT title FROM book WHERE pages >= 100 AND 7 > book_id;

SELECT fee * 2 AS doubled FROM loan WHERE day BETWEEN '2025-03-01' AND '2025-03-31' AND fee IS NOT NULL;

SELECT book_id FROM book WHERE genre IN ('genre 1', 'genre 2') OR title LIKE 'title 1%';

SELECT home.town FROM reader WHERE home.zip = 4;

SELECT minutes FROM visit WHERE branch = 1 AND minutes < 10;

SELECT upper(title) FROM long_book WHERE book_id = 1 + 2;

SELECT title, pages FROM book ORDER BY pages DESC, title LIMIT 5 OFFSET 2;

SELECT pages + 1 AS a, a * 2 AS b, CASE WHEN 1 = 0 THEN 'x' ELSE genre END AS c FROM book LIMIT 3;

SELECT a + 1 FROM VALUES (1), (2) AS t (a) WHERE a > 1;

SELECT home.zip FROM reader WHERE (reader_id IN (1, 2, NULL) OR name IS NULL) AND home IS NOT NULL;
