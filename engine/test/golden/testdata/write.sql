INSERT INTO book (book_id, title) SELECT id, DEFAULT FROM range(3);

INSERT INTO loan BY NAME SELECT pages / 100 AS fee, book_id FROM book WHERE pages > 400;

INSERT OVERWRITE visit PARTITION (branch = 2) SELECT reader_id, count(*) FROM loan GROUP BY reader_id;

CREATE TABLE by_genre USING csv PARTITIONED BY (genre) AS SELECT genre, title FROM book ORDER BY title;

FROM reader INSERT INTO visit SELECT reader_id, 0, 1 INSERT INTO loan (reader_id) SELECT reader_id;
