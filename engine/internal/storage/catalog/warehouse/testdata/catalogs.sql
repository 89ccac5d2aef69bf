CREATE CATALOG main COMMENT 'the lake';
CREATE SCHEMA main.bronze;
CREATE TABLE main.bronze.orders USING csv AS SELECT 1 AS id, 'north' AS shop;
USE main.bronze;
CREATE VIEW default.shops AS SELECT shop FROM orders;
