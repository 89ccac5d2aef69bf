-- Queries of the kinds that people write, over the TPC-H tables, in SQL that both engines accept.
-- Large results are summed up, so that neither is timed on handing rows over.

-- name: top-n
SELECT l_orderkey, l_linenumber, l_extendedprice, l_comment FROM lineitem ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 100;

-- name: top-n-text
SELECT o_orderkey, o_comment FROM orders ORDER BY o_comment, o_orderkey LIMIT 20;

-- name: count-distinct
SELECT count(DISTINCT l_partkey), count(DISTINCT l_orderkey) FROM lineitem;

-- name: distinct-by-group
SELECT l_shipmode, count(DISTINCT l_suppkey), count(DISTINCT l_partkey), sum(l_quantity) FROM lineitem GROUP BY l_shipmode;

-- name: long-strings
SELECT o_comment, count(*) AS n FROM orders GROUP BY o_comment ORDER BY n DESC, o_comment LIMIT 10;

-- name: wide-keys
SELECT count(*), max(n) FROM (
  SELECT l_suppkey, l_shipdate, l_shipmode, l_returnflag, count(*) AS n FROM lineitem GROUP BY l_suppkey, l_shipdate, l_shipmode, l_returnflag) g;

-- name: many-groups
SELECT l_partkey, sum(l_extendedprice) AS revenue, avg(l_discount), min(l_shipdate) FROM lineitem GROUP BY l_partkey ORDER BY revenue DESC LIMIT 10;

-- name: ranking
SELECT count(*), sum(o_totalprice) FROM (
  SELECT o_totalprice, rank() OVER (PARTITION BY o_custkey ORDER BY o_totalprice DESC) AS place FROM orders) r WHERE place <= 3;

-- name: moving-average
SELECT max(moving) FROM (
  SELECT avg(l_quantity) OVER (PARTITION BY l_suppkey ORDER BY l_shipdate, l_orderkey ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS moving FROM lineitem) m;

-- name: long-frame
SELECT min(highest) FROM (
  SELECT max(o_totalprice) OVER (ORDER BY o_orderkey ROWS BETWEEN 1000 PRECEDING AND CURRENT ROW) AS highest FROM orders) m;

-- name: running-total
SELECT max(running), max(gap) FROM (
  SELECT sum(o_totalprice) OVER w AS running, o_orderkey - lag(o_orderkey) OVER w AS gap FROM orders WINDOW w AS (ORDER BY o_orderdate, o_orderkey)) r;

-- name: strings
SELECT upper(substring(o_comment, 1, 2)) AS start, count(*), max(length(replace(o_comment, 'the', ''))), min(concat(o_clerk, '/', trim(o_comment)))
FROM orders GROUP BY 1;

-- name: like
SELECT count(*) FROM lineitem WHERE l_comment LIKE '%fluffily%pinto%' OR lower(l_shipinstruct) LIKE 'take%';

-- name: regexp
SELECT regexp_extract(o_comment, '([a-z]+)ly ', 1) AS stem, count(*) AS n FROM orders GROUP BY 1 ORDER BY n DESC, stem LIMIT 10;

-- name: dates
SELECT date_trunc('month', l_shipdate) AS month, count(*), sum(CASE WHEN l_receiptdate > l_commitdate THEN 1 ELSE 0 END) FROM lineitem GROUP BY 1;

-- name: medians
SELECT l_shipmode, median(l_extendedprice) FROM lineitem GROUP BY l_shipmode;

-- name: rollup
SELECT l_returnflag, l_shipmode, year(l_shipdate) AS y, sum(l_extendedprice), count(*) FROM lineitem GROUP BY ROLLUP (l_returnflag, l_shipmode, y);

-- name: large-join
SELECT o_orderpriority, sum(l_extendedprice), avg(o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey GROUP BY o_orderpriority;

-- name: two-key-join
SELECT sum(ps_supplycost * l_quantity) FROM lineitem JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey;

-- name: text-join
SELECT count(*) FROM orders a JOIN (SELECT DISTINCT o_comment FROM orders WHERE o_orderstatus = 'F') b ON a.o_comment = b.o_comment;

-- name: look-up
SELECT * FROM lineitem WHERE l_orderkey = 3000001;

-- name: look-up-scattered
SELECT o_orderkey, o_orderdate, o_comment FROM orders WHERE o_custkey = 70001;

-- name: full-sort
SELECT sum(l_orderkey) FROM (SELECT l_orderkey, l_extendedprice FROM lineitem ORDER BY l_extendedprice, l_orderkey OFFSET 3000000) s;

-- name: text-sort
SELECT max(o_comment) FROM (SELECT o_comment FROM orders ORDER BY o_comment DESC OFFSET 1000000) s;

-- name: except
SELECT count(*) FROM (SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate < DATE '1995-01-01'
  EXCEPT SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate >= DATE '1996-01-01') e;
