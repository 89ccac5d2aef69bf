SELECT id, id % 3 = 0 AS flag, if(id % 7 = 0, NULL, tinyint(id % 5)) AS tiny, smallint(-id) AS small,
  if(id % 400 = 3, 2000000000, int(id * id % 50) - 9) AS outliers, -id * id AS falling, id % 4 / 8 AS ratio,
  CAST(id % 30 / 4 AS DECIMAL(9, 2)) AS price, id % 3 * 1234567890123456789012.50BD AS huge,
  'k' || id % 13 AS word, if(id % 11 = 0, NULL, 'é' || id) AS note, date_add(DATE '1500-02-01', int(id % 40 * 5000)) AS day,
  if(id % 9 = 0, NULL, array(named_struct('x', id % 2, 'y', nullif('y' || id % 3, 'y1')), NULL)) AS list,
  map('k' || id % 2, id % 2 = 0) AS lookup
FROM range(0, 3500, 1, 1)
