CREATE TEMP VIEW sample AS SELECT * FROM VALUES
  (true, -128Y, 2S, 3, 9223372036854775807L, 1.5F, double('NaN'), 12345678901234567890.123456789, 'é𝄞', 'a' COLLATE UNICODE_CI, X'00FF',
   DATE '0001-01-01', TIMESTAMP '1582-10-10 23:59:59.999999', TIMESTAMP_NTZ '9999-12-31', INTERVAL '-3' YEAR, INTERVAL '1 02:03' DAY TO MINUTE,
   make_interval(1, 2, 3, 4, 5, 6, 7.5), parse_json('{"a": [1, 2.50, null]}'), array(1, NULL), map('k', array(make_interval(1))),
   named_struct('x', 1, 'x', 2, 'v', parse_json('1'), '${a b}', array(INTERVAL 1 HOUR)), NULL),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
AS t(flag, tiny, small, whole, big, single, wide, exact, text, folded, bytes, day, instant, clock, years, minutes, period, document,
  list, `a.map`, `select`, nothing)
