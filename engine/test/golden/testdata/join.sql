SELECT title, day FROM loan JOIN book USING (book_id) WHERE genre = 'genre 3';

SELECT name, title FROM book b, reader r, loan l
WHERE b.book_id = l.book_id AND r.reader_id = l.reader_id AND r.name = 'reader 7';

SELECT name, fee FROM reader r LEFT JOIN loan l ON r.reader_id = l.reader_id WHERE fee > 1;

SELECT reader_id, minutes FROM reader FULL JOIN visit USING (reader_id);

SELECT title FROM book ANTI JOIN loan ON book.book_id = loan.book_id AND fee > 2;

SELECT a.name, b.name FROM reader a JOIN reader b ON a.home.zip < b.home.zip;

SELECT /*+ MERGE(l) */ title FROM book b LEFT JOIN loan l ON b.book_id = l.book_id AND fee < pages;

SELECT /*+ SHUFFLE_HASH(v) */ name FROM reader r JOIN visit v ON r.reader_id <=> v.reader_id;
