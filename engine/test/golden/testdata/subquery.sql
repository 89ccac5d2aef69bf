SELECT title FROM book WHERE pages > (SELECT avg(pages) FROM book);

SELECT name FROM reader r WHERE EXISTS (SELECT 1 FROM visit v WHERE v.reader_id = r.reader_id AND minutes > 80);

SELECT title FROM book WHERE book_id NOT IN (SELECT book_id FROM loan WHERE fee > 2);

SELECT name, (SELECT count(*) FROM loan l WHERE l.reader_id = r.reader_id) AS loans FROM reader r;

SELECT name FROM reader r WHERE reader_id < 3 OR reader_id IN (SELECT reader_id FROM visit WHERE branch = 2);

SELECT name, (SELECT max(minutes) FROM visit v WHERE v.reader_id < r.reader_id) FROM reader r;

SELECT name, day FROM reader r,
LATERAL (SELECT day FROM loan l WHERE l.reader_id = r.reader_id ORDER BY day DESC LIMIT 1);
